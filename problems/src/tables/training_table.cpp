#include "training_table.hpp"

#include <fmt/format.h>

#include <utility>

#include <brood/error.hpp>

namespace brood::detail {

void TrainingTable::options(Options& options, std::string target_help) {
  options.add("data", data_, "a table, such as a CSV or TSV file").required();
  options.add("target", target_, std::move(target_help)).required();
  options.add("ignore", ignored_, "columns not to learn from");
  options.add("keep-summary-rows", keep_summaries_, "learn from last rows such as Total too");
}

std::unique_ptr<TableReader> TrainingTable::open() {
  // The run folder's copy of a table in memory must be read whole too.
  if (data_.input() != nullptr) keep_summaries_ = true;
  return TableReader::open(data_, {}, keep_summaries_ ? TableUse::questions : TableUse::examples);
}

TrainingColumns TrainingTable::columns_of(const TableReader& table) const {
  const std::size_t target = table.column(target_);
  TrainingColumns columns{table.names(), {}, table.names()[target], table.marks()};
  std::vector<bool> left_out(table.names().size());
  left_out[target] = true;
  for (const std::string& name : ignored_) left_out[table.column(name)] = true;
  for (std::size_t column = 0; column < left_out.size(); ++column) {
    // A column without a name is the row number that pandas and R write.
    if (!left_out[column] && !table.names()[column].empty())
      columns.inputs.push_back(table.names()[column]);
  }
  require(!columns.inputs.empty(), "the table has no column to learn from besides the target");
  return columns;
}

std::vector<double> input_numbers(const TableReader& table, std::span<const std::size_t> columns) {
  try {
    return table.numbers(columns);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}\nTo learn without a column, name it in --ignore", error.what()));
  }
}

}  // namespace brood::detail
