#include "formula_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "calculator.hpp"

namespace brood::detail {

std::string FormulaModel::export_as(std::string_view format) {
  return export_formula(chosen(), {columns_.inputs, columns_.target}, format);
}

FormulaScores FormulaModel::board(const Samples& validation) const {
  return {list_,
          {columns_.inputs, columns_.target},
          criteria_.loss,
          rows_ != nullptr ? rows_->training : Samples(),
          validation};
}

std::vector<Figure> FormulaModel::figures() {
  return board(rows_ != nullptr ? rows_->held_out : Samples()).figures();
}

Verdict FormulaModel::validate() const {
  return board(rows_->held_out).verdict(rows_->all, criteria_.tolerance);
}

std::vector<double> FormulaModel::read_rows(const Source& source,
                                            std::span<const std::size_t> places, TableUse use) {
  const std::vector<std::string>& inputs = columns_.inputs;
  const std::unique_ptr<TableReader> table = columns_.open(source, use, notes_);
  std::vector<std::size_t> found;
  found.reserve(places.size());
  for (const std::size_t k : places)
    found.push_back(table->column(k < inputs.size() ? inputs[k] : columns_.target));
  const std::vector<double> numbers =
      use == TableUse::examples ? table->numbers(found) : table->numbers_or_gaps(found);

  const std::size_t width = inputs.size() + 1;
  std::vector<double> all(table->rows() * width);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    all[i / places.size() * width + places[i % places.size()]] = numbers[i];
  return all;
}

std::vector<std::string> FormulaModel::predict(const Source& table) {
  const std::vector<double> cells = read_rows(table, chosen().inputs(), TableUse::questions);
  const Rows<const double> asked = rows(std::span(cells), columns_.inputs.size() + 1);
  const auto finite = [](double number) { return std::isfinite(number); };
  std::vector<std::string> answers;
  for (const double value : values_of(chosen(), asked)) {
    const bool known = finite(value) && std::ranges::all_of(asked[answers.size()], finite);
    answers.push_back(known ? fmt::format("{}", value) : "");
  }
  return answers;
}

std::vector<double> FormulaModel::compute(Rows<const double> inputs) {
  columns_.require_inputs(inputs.width);
  std::vector<double> values = values_of(chosen(), inputs);
  std::ranges::replace_if(values, [](double value) { return !std::isfinite(value); }, NAN);
  return values;
}

Verdict FormulaModel::score(const Source& data, Step /*step*/) {
  std::set<std::size_t> places{columns_.inputs.size()};
  for (const Formula& formula : list_.formulas) {
    for (const std::size_t input : formula.inputs()) places.insert(input);
  }
  const std::vector<double> cells =
      read_rows(data, std::vector(places.begin(), places.end()), TableUse::examples);
  const Samples other(rows(std::span(cells), columns_.inputs.size() + 1));
  return board(other).verdict(other, criteria_.tolerance);
}

void FormulaModel::pick(std::size_t number) {
  const std::size_t count = list_.formulas.size();
  if (number < 1 || number > count)
    throw InputError(fmt::format("--pick must be from 1 to {}, not {}", count, number));
  list_.chosen = number - 1;
}

void FormulaModel::save(Archive& archive) const {
  columns_.save(archive);
  list_.save(archive);
}

}  // namespace brood::detail
