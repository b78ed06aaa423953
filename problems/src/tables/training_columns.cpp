#include "training_columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <set>
#include <string_view>
#include <utility>

#include <brood/internal/text.hpp>

#include "column_values.hpp"
#include "table_file.hpp"
#include "unicode.hpp"

namespace brood::detail {
namespace {

void name_by_position(TableFile& table, const TrainingColumns& training, TableUse use) {
  struct Choice {
    bool others;
    bool target;
    std::string_view origin;
  };
  std::set<std::string_view> inputs;
  for (const InputColumn& column : training.encoding.columns()) inputs.insert(column.name);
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

/// Each row's place among `classes`, or NaN.
std::vector<double> classes_in(const TableReader& table, std::size_t column,
                               const std::vector<std::string>& classes, bool gaps) {
  const Labels labels = table.labels(column, gaps);
  std::vector<double> places;
  for (const std::string& name : labels.names) {
    const auto found = std::ranges::find(classes, decomposed(name), decomposed);
    if (found == classes.end()) {
      throw InputError(
          fmt::format("the champion knows no class {}{}", quote(name), suggestion(name, classes)));
    }
    places.push_back(static_cast<double>(found - classes.begin()));
  }
  std::vector<double> cells(table.rows());
  std::ranges::transform(labels.indices, cells.begin(), [&](std::uint32_t index) {
    return index == Labels::kGap ? NAN : places[index];
  });
  return cells;
}

std::vector<double> weights_in(const TableReader& table, std::size_t column) {
  std::vector<double> weights = table.numbers({&column, 1});
  const auto negative = std::ranges::find_if(weights, [](double weight) { return weight < 0; });
  if (negative != weights.end())
    throw table.error_at(negative - weights.begin(), column, "is a weight below 0");
  return weights;
}

/// Drops the rows that have no target, or no weight.
void keep_examples(TableRows& examples, std::vector<std::string>& notes) {
  const Rows<double> all = examples.view();
  std::size_t kept = 0;
  std::size_t without_target = 0;
  for (std::size_t row = 0; row < all.count; ++row) {
    without_target += std::isnan(all[row].back()) ? 1 : 0;
    if (std::isnan(all[row].back()) || (!examples.weights.empty() && examples.weights[row] == 0))
      continue;
    if (kept < row) std::ranges::copy(all[row], all[kept].begin());
    if (!examples.weights.empty()) examples.weights[kept] = examples.weights[row];
    ++kept;
  }
  require(kept > 0, without_target == all.count ? "no row of the table has a target"
                                                : "no row with a target has a weight above 0");
  if (without_target > 0)
    notes.push_back(fmt::format("left out {} with no target", counted(without_target, "row")));
  examples.cells.resize(kept * examples.width);
  examples.weights.resize(std::min(examples.weights.size(), kept));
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

TableRows TrainingColumns::examples(const TableReader& table, std::span<const std::size_t> wanted,
                                    std::vector<std::string>& notes) const {
  // A target of numbers is read in the same pass as the inputs.
  std::vector<InputColumn> columns = encoding.columns();
  std::vector<std::size_t> places(wanted.begin(), wanted.end());
  if (classes.empty()) places.push_back(columns.size());
  columns.push_back({.name = target});
  TableRows examples{read_values(table, columns, places, takes_gaps ? Gaps::missing : Gaps::none),
                     columns.size()};
  if (!classes.empty()) {
    for (std::size_t row = 0;
         const double own : classes_in(table, table.column(target), classes, takes_gaps))
      examples.view()[row++].back() = own;
  }
  const auto is_weights = [this](const std::string& name) {
    return fold_name(name) == fold_name(weights);
  };
  if (!weights.empty() && std::ranges::any_of(table.names(), is_weights))
    examples.weights = weights_in(table, table.column(weights));
  keep_examples(examples, notes);
  return examples;
}

TableRows TrainingColumns::read(const Source& source, TableUse use,
                                std::span<const std::size_t> features,
                                std::vector<std::string>& notes) const {
  const std::unique_ptr<TableReader> table = open(source, use, notes);
  const std::vector<std::size_t> wanted = encoding.columns_of(features);
  TableRows read = use == TableUse::examples
                       ? examples(*table, wanted, notes)
                       : TableRows{read_values(*table, encoding.columns(), wanted, Gaps::any),
                                   encoding.columns().size()};
  for (const std::size_t column : wanted) {
    const InputColumn& own = encoding.columns()[column];
    std::size_t unknown = 0;
    for (std::size_t row = 0; row < read.view().count; ++row)
      unknown += std::isnan(read.view()[row][column]) ? 1 : 0;
    if (unknown > 0 && takes_gaps)
      notes.push_back(fmt::format("{}, as in {}", own.gap_rule(), counted(unknown, "row")));
  }
  encoding.apply(read);
  return read;
}

void TrainingColumns::save(Archive& archive) const {
  archive.put_texts("table.columns", all);
  encoding.save(archive);
  archive.put("table.target", target);
  archive.put<std::uint8_t>("table.points", marks.points ? 1 : 0);
  archive.put<std::uint8_t>("table.commas", marks.commas ? 1 : 0);
  archive.put_texts("table.classes", classes);
  archive.put("table.weights", weights);
  archive.put<std::uint8_t>("table.takes_gaps", takes_gaps ? 1 : 0);
}

TrainingColumns TrainingColumns::load(const Archive& archive) {
  TrainingColumns columns{archive.texts("table.columns"),
                          TableEncoding::load(archive),
                          archive.text("table.target"),
                          {archive.get<std::uint8_t>("table.points") != 0,
                           archive.get<std::uint8_t>("table.commas") != 0}};
  // Earlier releases learnt from plain numbers alone.
  if (!archive.has("table.takes_gaps")) return columns;
  columns.classes = archive.texts("table.classes");
  columns.weights = archive.text("table.weights");
  columns.takes_gaps = archive.get<std::uint8_t>("table.takes_gaps") != 0;
  return columns;
}

}  // namespace brood::detail
