#include "training_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <set>
#include <string_view>
#include <utility>

#include "table_file.hpp"

namespace brood::detail {
namespace {

void name_by_position(TableFile& table, const TrainingColumns& training, TableUse use) {
  struct Choice {
    bool others;
    bool target;
    std::string_view origin;
  };
  const std::set<std::string_view> inputs(training.inputs.begin(), training.inputs.end());
  std::vector<std::string> fitting;
  std::string_view origin;
  std::set<std::size_t> widths;
  for (const Choice& choice : {Choice{true, true, "those of the training table"},
                               Choice{false, false, "the model's inputs"},
                               Choice{true, false, "those of the training table, less the target"},
                               Choice{false, true, "the model's inputs and its target"}}) {
    if (use == TableUse::examples && !choice.target) continue;
    std::vector<std::string> names;
    std::ranges::copy_if(training.all, std::back_inserter(names), [&](const std::string& name) {
      return name == training.target ? choice.target : choice.others || inputs.contains(name);
    });
    widths.insert(names.size());
    if (names.size() != table.names().size()) continue;
    if (fitting.empty()) {
      fitting = std::move(names);
      origin = choice.origin;
    } else if (!std::ranges::equal(fitting, names, [&](const auto& one, const auto& other) {
                 return one == other || (!inputs.contains(one) && !inputs.contains(other));
               })) {
      table.fail(fmt::format("with no header, the columns could be {}, or {}; add a line of names",
                             origin, choice.origin));
    }
  }
  if (fitting.empty()) {
    table.fail(fmt::format(
        "with no header, a table for this model needs {} columns, not {}; add a line of names",
        fmt::join(widths, " or "), table.names().size()));
  }
  table.assume_names(std::move(fitting), origin);
}

}  // namespace

std::unique_ptr<TableReader> TrainingColumns::open(const Source& source, TableUse use,
                                                   std::vector<std::string>& notes) const {
  std::unique_ptr<TableReader> table = TableReader::open(source, marks, use);
  if (auto* file = dynamic_cast<TableFile*>(table.get()); file != nullptr && !file->has_header())
    name_by_position(*file, *this, use);
  notes.insert(notes.end(), table->notes().begin(), table->notes().end());
  return table;
}

std::vector<std::size_t> TrainingColumns::inputs_in(const TableReader& table) const {
  std::vector<std::size_t> places;
  places.reserve(inputs.size());
  for (const std::string& name : inputs) places.push_back(table.column(name));
  return places;
}

void TrainingColumns::require_inputs(std::size_t count) const {
  if (count != inputs.size())
    throw InputError(fmt::format("the model has {} inputs, not {}", inputs.size(), count));
}

void TrainingColumns::save(Archive& archive) const {
  archive.put_texts("table.columns", all);
  archive.put_texts("table.inputs", inputs);
  archive.put("table.target", target);
  archive.put<std::uint8_t>("table.points", marks.points ? 1 : 0);
  archive.put<std::uint8_t>("table.commas", marks.commas ? 1 : 0);
}

TrainingColumns TrainingColumns::load(const Archive& archive) {
  return {archive.texts("table.columns"),
          archive.texts("table.inputs"),
          archive.text("table.target"),
          {archive.get<std::uint8_t>("table.points") != 0,
           archive.get<std::uint8_t>("table.commas") != 0}};
}

}  // namespace brood::detail
