#include <brood/champion.hpp>

#include "arrays.hpp"
#include "bindings.hpp"

namespace brood::python {
namespace {

using Cases = std::variant<Table, TruthTable, std::filesystem::path>;

Source source_of(const Cases& cases) {
  return std::visit([](const auto& typed) { return Source(typed); }, cases);
}

class StoredChampion {
 public:
  StoredChampion(HostPointer host, const std::filesystem::path& path,
                 std::optional<std::size_t> row)
      : host_(std::move(host)) {
    champion_ = host_->work(
        [&] { return std::make_unique<Champion>(host_->context(), host_->registry(), path); });
    if (row) champion_->pick(*row);
  }

  std::vector<std::string> formats() {
    return host_->work([&] { return champion_->model().formats(); });
  }
  nb::bytes export_as(const std::string& format) {
    const std::string content = host_->work([&] { return champion_->export_as(format); });
    return nb::bytes(content.data(), content.size());
  }
  void export_to(const std::filesystem::path& file, const std::string& format) {
    host_->work([&] { champion_->export_to(file, format); });
  }

  std::string evaluate(const std::optional<Cases>& cases, std::optional<std::uint64_t> seed) {
    return host_->work([&] {
      return champion_
          ->evaluate(cases ? std::optional(source_of(*cases)) : std::nullopt, seed,
                     host_->interrupted())
          .to_json();
    });
  }
  std::vector<std::string> predict(const Cases& cases) {
    return host_->work([&] { return champion_->model().predict(source_of(cases)); });
  }
  std::vector<std::string> classes() {
    return host_->work([&] { return champion_->model().classes(); });
  }
  nb::object compute(const Cases& cases) {
    const std::size_t width = std::max<std::size_t>(classes().size(), 1);
    std::vector<double> outputs =
        host_->work([&] { return champion_->model().compute(source_of(cases)); });
    const Shape shape{outputs.size() / width, width};
    return to_numpy(std::move(outputs), shape);
  }
  Action act(const AnyArray& observation, bool first) {
    return host_->work(
        [&] { return champion_->model().act(host_values<float>(observation), first); });
  }

 private:
  HostPointer host_;
  std::unique_ptr<Champion> champion_;
};

}  // namespace

void bind_champion(nb::module_& module) {
  nb::class_<StoredChampion>(module, "Champion")
      .def(nb::init<HostPointer, const std::filesystem::path&, std::optional<std::size_t>>(),
           "host"_a, "path"_a, "pick"_a.none())
      .def("formats", &StoredChampion::formats)
      .def("export_as", &StoredChampion::export_as)
      .def("export_to", &StoredChampion::export_to)
      .def("evaluate", &StoredChampion::evaluate, "data"_a.none(), "seed"_a.none())
      .def("predict", &StoredChampion::predict)
      .def("classes", &StoredChampion::classes)
      .def("compute", &StoredChampion::compute)
      .def("act", &StoredChampion::act);
}

}  // namespace brood::python
