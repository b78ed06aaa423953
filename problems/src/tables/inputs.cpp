#include "inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <brood/error.hpp>

namespace brood::detail {

std::vector<std::size_t> input_columns(const Table& table, std::size_t target,
                                       std::span<const std::string> ignored) {
  std::vector<bool> left_out(table.names().size());
  left_out[target] = true;
  for (const std::string& name : ignored) left_out[table.column(name)] = true;
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < left_out.size(); ++column) {
    // A column without a name is the row number that pandas and R write.
    if (!left_out[column] && !table.names()[column].empty()) columns.push_back(column);
  }
  // Predictions find their columns by name, so column() must refuse a twin now and not then.
  std::set<std::string_view> seen;
  for (const std::size_t column : columns) {
    const std::string& name = table.names()[column];
    if (!seen.insert(name).second) static_cast<void>(table.column(name));
  }
  if (columns.empty()) throw InputError("the table has no column to learn from besides the target");
  return columns;
}

std::vector<double> input_numbers(const Table& table, std::span<const std::size_t> columns) {
  try {
    return table.numbers(columns);
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}\nTo learn without a column, name it in --ignore", error.what()));
  }
}

std::string answer_lines(std::span<const std::string> answers, Assembly& assembly) {
  std::string lines;
  for (const std::string& answer : answers) lines.append(answer).push_back('\n');
  if (const auto empty = std::ranges::count(answers, std::string()); empty > 0) {
    assembly.note(fmt::format("{} of {} rows {} no answer, and so an empty line", empty,
                              answers.size(), empty == 1 ? "has" : "have"));
  }
  return lines;
}

}  // namespace brood::detail
