#include "description_length.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "calculator.hpp"
#include "least_squares.hpp"

namespace brood::detail {
namespace {

double nats_of(Node node, std::size_t inputs, double loss) {
  using namespace arithmetic;
  // The smaller the errors, the more digits a constant needs.
  if (node.is_constant()) return std::max(-0.75 * std::log(std::max(loss, 1e-30)), 1.0);
  if (node.arity() == 0) return 0.4 + 0.7 * std::log(static_cast<double>(inputs));
  if (node == kAdd || node == kSub || node == kMul) return 0.5;
  // With the right frequency, a wave fits any few points.
  return node == kSin || node == kCos ? 6 : 1;
}

/// How much each row adds to target_nats(), but for a constant.
std::vector<double> row_nats(const Formula& formula, const Samples& samples, RealLoss kind) {
  std::vector<double> rows = values_of(formula, samples.table());
  const double mean = std::max(samples.loss(rows, kind), 1e-300);
  const double unit = kind == RealLoss::logistic ? 1 : mean * (kind == RealLoss::mse ? 2 : 1);
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row] = samples.parabola(row, rows[row], kind).loss / unit;
  return rows;
}

}  // namespace

double target_nats(double loss, const Samples& samples, RealLoss kind) {
  const auto rows = static_cast<double>(samples.count());
  if (kind == RealLoss::logistic) return rows * loss;
  return rows * std::log(std::max(loss, 1e-300)) / (kind == RealLoss::mse ? 2 : 1);
}

double formula_nats(const Form& form, const Samples& samples, const FormulaRules& rules) {
  // As in the corrected AIC, the same freedom fits more of the noise in a short table.
  constexpr double kFewRows = 50;
  double nats = 0;
  form.formula.walk([&](const Formula& part) {
    nats += nats_of(part.node, samples.inputs(), rules.squared(form.loss));
  });
  return nats * (1 + kFewRows / static_cast<double>(samples.count()));
}

double doubt_between(const Formula& a, const Formula& b, const Samples& samples, RealLoss kind) {
  std::vector<double> differences = row_nats(a, samples, kind);
  std::ranges::transform(differences, row_nats(b, samples, kind), differences.begin(),
                         std::minus());
  return spread_of(differences).deviation * std::sqrt(static_cast<double>(samples.count()));
}

double description_length(const Form& form, const Samples& samples, const FormulaRules& rules) {
  constexpr double kWildNats = 10;
  const RealLoss kind = rules.scoring.loss;
  const double expected = left_out_loss(form.formula, samples, kind);
  const double factor = form.bounded ? 1 : 1 + rules.pole_penalty;
  return target_nats(std::isnan(expected) ? 1e300 : factor * expected, samples, kind) +
         formula_nats(form, samples, rules) +
         kWildNats * rules.pole_penalty * rules.bounds->wildness_of(form.formula);
}

}  // namespace brood::detail
