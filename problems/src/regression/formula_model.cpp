#include "formula_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "calculator.hpp"
#include "tables/confusion.hpp"

namespace brood::detail {

std::string FormulaModel::export_as(std::string_view format) {
  return export_formula(chosen(), board({}).columns, format);
}

FormulaScores FormulaModel::board(const Samples& validation) const {
  return {list_,
          {columns_.encoding, columns_.target, columns_.classes},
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

std::vector<double> FormulaModel::compute(const Source& table) {
  const std::vector<std::size_t> inputs = chosen().inputs();
  const TableRows read = columns_.read(table, TableUse::questions, inputs, notes_);
  const Rows<const double> features = read.view();
  std::vector<double> all;
  for (std::size_t row = 0; double value : values_of(chosen(), features)) {
    const auto finite = [&](std::size_t k) { return std::isfinite(features[row][k]); };
    if (!std::isfinite(value) || !std::ranges::all_of(inputs, finite)) value = NAN;
    if (!columns_.classes.empty()) all.push_back(1 / (1 + std::exp(value)));
    all.push_back(columns_.classes.empty() ? value : 1 / (1 + std::exp(-value)));
    ++row;
  }
  return all;
}

std::vector<std::string> FormulaModel::predict(const Source& table) {
  const std::vector<double> values = compute(table);
  if (!columns_.classes.empty()) return likeliest_classes(values, columns_.classes);
  std::vector<std::string> lines(values.size());
  std::ranges::transform(values, lines.begin(), [](double value) {
    return std::isnan(value) ? "" : fmt::format("{}", value);
  });
  return lines;
}

Verdict FormulaModel::score(const Source& data, Step /*step*/) {
  std::vector<std::size_t> needed;
  for (const Formula& formula : list_.formulas)
    std::ranges::copy(formula.inputs(), std::back_inserter(needed));
  const TableRows examples = columns_.read(data, TableUse::examples, needed, notes_);
  const Samples other(examples.view(), examples.weights);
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
