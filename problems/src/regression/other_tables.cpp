#include "other_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "calculator.hpp"
#include "tables/inputs.hpp"

namespace brood::detail {
namespace {

/// Rows with a cell for each input and the target, of which those at `places` come from `file`.
std::vector<double> read_rows(const TrainingColumns& columns, const std::filesystem::path& file,
                              std::span<const std::size_t> places, TableUse use,
                              Assembly& assembly) {
  const Table table = columns.open(file, use, assembly);
  std::vector<std::size_t> found;
  found.reserve(places.size());
  for (const std::size_t k : places)
    found.push_back(table.column(k < columns.inputs.size() ? columns.inputs[k] : columns.target));
  const std::vector<double> numbers =
      use == TableUse::examples ? table.numbers(found) : table.numbers_or_gaps(found);

  const std::size_t width = columns.inputs.size() + 1;
  std::vector<double> all(table.rows() * width);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    all[i / places.size() * width + places[i % places.size()]] = numbers[i];
  return all;
}

}  // namespace

std::vector<double> read_examples(const TrainingColumns& columns, const std::filesystem::path& file,
                                  std::span<const Formula> formulas, Assembly& assembly) {
  std::set<std::size_t> places{columns.inputs.size()};
  for (const Formula& formula : formulas) {
    for (const std::size_t input : formula.inputs()) places.insert(input);
  }
  return read_rows(columns, file, std::vector(places.begin(), places.end()), TableUse::examples,
                   assembly);
}

std::string predict_rows(const TrainingColumns& columns, const std::filesystem::path& file,
                         const Formula& formula, Assembly& assembly) {
  const std::vector<double> cells =
      read_rows(columns, file, formula.inputs(), TableUse::questions, assembly);
  const Rows<const double> table = rows(std::span(cells), columns.inputs.size() + 1);
  const auto finite = [](double number) { return std::isfinite(number); };
  std::vector<std::string> answers;
  for (const double value : values_of(formula, table)) {
    const bool known = finite(value) && std::ranges::all_of(table[answers.size()], finite);
    answers.push_back(known ? fmt::format("{}", value) : "");
  }
  return answer_lines(answers, assembly);
}

}  // namespace brood::detail
