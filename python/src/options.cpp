// The declarations of options, and their values as Python gives them.
#include <brood/internal/run_options.hpp>

#include "arrays.hpp"
#include "bindings.hpp"

namespace brood::python {
namespace {

using experiment::Declared;
using Cells = std::variant<std::vector<std::string>, AnyArray>;

void make_table(Table* table, const std::vector<std::pair<std::string, Cells>>& given) {
  std::vector<Table::Column> columns;
  for (const auto& [name, cells] : given) {
    if (const auto* numbers = std::get_if<AnyArray>(&cells)) {
      columns.push_back({name, host_values<double>(*numbers)});
    } else {
      columns.push_back({name, std::get<Table::Texts>(cells)});
    }
  }
  new (table) Table(std::move(columns));
}

std::optional<std::string> default_of(const Declared& option) {
  if (!option.value || option.required) return std::nullopt;
  return detail::to_text(*option.value);
}

auto components_of(Host& host) {
  std::vector<std::tuple<std::string, std::string, std::string, experiment::Declarations>> all;
  for (const Registry::Entry& entry : host.registry().entries())
    all.emplace_back(entry.kind, entry.name, entry.summary, experiment::declared(entry));
  return all;
}

}  // namespace

Settings settings_of(Given given) {
  Settings settings;
  for (auto& named : given) {
    Setting& setting = settings[named.first];
    std::visit(
        [&setting]<class Value>(Value& value) {
          if constexpr (std::derived_from<Value, Input>) {
            setting = std::move(value);
          } else {
            setting.texts = std::move(value);
          }
        },
        named.second);
  }
  return settings;
}

void bind_options(nb::module_& module) {
  nb::class_<Declared>(module, "Option")
      .def_ro("name", &Declared::name)
      .def_ro("help", &Declared::help)
      .def_ro("expectation", &Declared::expectation)
      .def_ro("required", &Declared::required)
      .def_prop_ro("default", default_of);
  module.def("components", components_of);
  module.def("run_options", experiment::run_options);
  module.def("study_options", experiment::study_options);

  nb::class_<Table>(module, "Table").def("__init__", make_table);
  nb::class_<TruthTable>(module, "TruthTable", "The cases of a circuit, for the option table.")
      .def(nb::init<std::vector<std::string>, std::vector<std::string>>(), "inputs"_a, "outputs"_a)
      .def(
          "add",
          [](TruthTable& table, const std::string& inputs, const std::string& outputs) {
            return &table.add(inputs, outputs);
          },
          "inputs"_a, "outputs"_a, nb::rv_policy::none,
          R"(Adds a row as in a PLA, such as add("01-", "1").)");
  nb::class_<Map>(module, "Map", "Rows of the letters S, F, H, G, C and W, for the option map.")
      .def(nb::init<std::vector<std::string>>(), "rows"_a);
}

}  // namespace brood::python
