#include "training_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

#include "column_kinds.hpp"
#include "imputation.hpp"

namespace brood::detail {
namespace {

std::set<std::size_t> places_of(const TableReader& table, std::span<const std::string> names) {
  std::set<std::size_t> places;
  for (const std::string& name : names) places.insert(table.column(name));
  return places;
}

}  // namespace

void TrainingTable::options(Options& options, std::string target_help) {
  options.add("data", data_, "a table, such as a CSV or TSV file").required();
  options.add("target", target_, std::move(target_help)).required();
  options.add("ignore", ignored_, "columns not to learn from");
  options.add("keep-summary-rows", keep_summaries_, "learn from last rows such as Total too");
  options.add("prepare", prepares_,
              "fill gaps, and make numbers of text and dates; otherwise they are refused");
  options.add("categorical", categorical_, "columns of categories, whatever they look like");
  options.add("numeric", numeric_, "columns of numbers, even if they look like identifiers");
  options
      .add("date-order", date_order_, "of dates such as 01/02/2020, where a column leaves it open")
      .choices({kDateOrderNames.begin(), kDateOrderNames.end()});
}

std::vector<InputColumn> TrainingTable::inputs_of(const TableReader& table,
                                                  std::span<const std::size_t> places,
                                                  std::vector<std::string>& notes) const {
  const std::set<std::size_t> categorical = places_of(table, categorical_);
  const std::set<std::size_t> numeric = places_of(table, numeric_);
  require(prepares_ || categorical.empty(), "--categorical needs --prepare");
  const auto order = static_cast<DateOrder>(std::ranges::find(kDateOrderNames, date_order_) -
                                            kDateOrderNames.begin());
  const auto is_open = [&](std::size_t place) { return prepares_ && !numeric.contains(place); };
  const auto is_text = [&](std::size_t place) {
    return categorical.contains(place) || (is_open(place) && table.holds_text(place));
  };
  std::vector<std::size_t> textual;
  std::ranges::copy_if(places, std::back_inserter(textual), is_text);
  const std::vector<Labels> texts = table.texts(textual);

  std::vector<InputColumn> inputs;
  for (std::size_t read = 0; const std::size_t place : places) {
    const std::string& name = table.names()[place];
    require(!categorical.contains(place) || !numeric.contains(place),
            "a column is in both --categorical and --numeric");
    ColumnKind kind{{.name = name}};
    if (is_text(place)) {
      kind = kind_of_texts(table, place, texts[read++], categorical.contains(place), order);
    } else if (is_open(place) && places.size() > 1 && sounds_like_identifier(name) &&
               is_identifier_column(name, table.numbers_or_gaps({&place, 1}))) {
      kind.left_out = "it numbers the rows; --numeric would keep it";
    }
    if (kind.left_out.empty()) {
      inputs.push_back(std::move(kind.column));
    } else {
      notes.push_back(fmt::format("column {}: left out, since {}", quote(name), kind.left_out));
    }
  }
  return inputs;
}

TrainingTable::Read TrainingTable::read(const Wishes& wishes) {
  // The run folder's copy of a table in memory must be read whole too.
  if (data_.input() != nullptr) keep_summaries_ = true;
  const std::unique_ptr<TableReader> table =
      TableReader::open(data_, {}, keep_summaries_ ? TableUse::questions : TableUse::examples);
  const std::size_t target = table->column(target_);
  Read read{.columns = {table->names(), {}, table->names()[target], table->marks()},
            .rows = {},
            .held_out = {},
            .notes = table->notes()};
  TrainingColumns& columns = read.columns;
  columns.takes_gaps = prepares_;
  if (wishes.max_classes > 0) columns.classes = table->labels(target, prepares_).names;
  if (columns.classes.size() > wishes.max_classes) {
    throw InputError(fmt::format("{}: the column {} has {} classes, and the limit is {}",
                                 data_.path().string(), quote(columns.target),
                                 columns.classes.size(), wishes.max_classes));
  }

  std::set<std::size_t> others = places_of(*table, ignored_);
  others.insert(target);
  if (!wishes.weights.empty()) {
    require(table->column(wishes.weights) != target, "--weights cannot be the target");
    columns.weights = table->names()[*others.insert(table->column(wishes.weights)).first];
  }
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < table->names().size(); ++place) {
    // A column without a name is the row number that pandas and R write.
    if (!others.contains(place) && !table->names()[place].empty()) places.push_back(place);
  }
  const auto require_inputs = [&read] {
    if (!read.columns.encoding.features().empty()) return;
    read.notes.insert(read.notes.begin(),
                      "the table has no column to learn from besides the target");
    throw InputError(fmt::format("{}", fmt::join(read.notes, "\n")));
  };
  columns.encoding = TableEncoding(inputs_of(*table, places, read.notes));
  require_inputs();

  places.resize(columns.encoding.columns().size());
  std::iota(places.begin(), places.end(), 0);
  read.rows = columns.examples(*table, places, read.notes);
  read.held_out = wishes.hold_out(read.rows);
  if (prepares_)
    columns.encoding =
        learn_encoding(columns.encoding, read.rows.view(), read.held_out, read.notes);
  require_inputs();
  columns.encoding.apply(read.rows);
  return read;
}

}  // namespace brood::detail
