#include "snapping.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "calculator.hpp"
#include "description_length.hpp"
#include "least_squares.hpp"
#include "simplify.hpp"

namespace brood::detail {
namespace {

/// The nearest whole number or half up to 12, or one over that.
double simplest_near(double constant) {
  constexpr double kLargest = 12;
  const double size = std::abs(constant);
  const double whole = std::min(std::round(2 * std::max(size, 1 / size)) / 2, kLargest);
  return std::copysign(size >= 1 ? whole : 1 / whole, constant);
}

/// With the coefficient of a sum's first term in front, since a law's terms often share one.
Formula with_scale_outside(const Formula& formula, std::span<const double> origins) {
  using namespace arithmetic;
  const Formula* first = &formula;
  while (first->node == kAdd || first->node == kSub) first = &first->operands.front();
  if (first == &formula) return formula;
  while (first->node == kMul || first->node == kDiv) first = &first->operands.front();
  if (!first->node.is_constant() || first->value == 0) return formula;
  return Formula::of(kMul, *first, simplified(Formula::of(kDiv, formula, *first), true, origins));
}

}  // namespace

std::vector<Form> snapped(const Form& form, const Samples& samples, const FormulaRules& rules) {
  // Where the noise is larger, a round number is no likelier than another.
  constexpr double kMaxNoise = 0.02;
  constexpr double kMaxChange = 0.1;
  // Three standard errors.
  constexpr double kMaxNats = 4.5;
  constexpr std::uint32_t kSteps = 6;
  const RealLoss loss = rules.scoring.loss;
  if (form.is_exact() || loss == RealLoss::logistic || rules.squared(form.loss) > kMaxNoise)
    return {};
  const auto nats_of = [&](const Formula& formula) {
    return target_nats(samples.loss(values_of(formula, samples.table()), loss), samples, loss);
  };
  const std::vector<double> origins = rules.standardization->origins();

  std::vector<Form> all;
  for (Formula formula : {form.formula, with_scale_outside(form.formula, origins)}) {
    formula = fitted(std::move(formula), samples, loss, kSteps, origins);
    std::vector<double> held = origins;
    std::vector<bool> tried(formula.constants().size());
    while (true) {
      // The nearest first, since each that is held narrows the others down.
      std::vector<double> constants = formula.constants();
      const auto change = [&](std::size_t k) {
        return std::abs(simplest_near(constants[k]) / constants[k] - 1);
      };
      std::size_t next = constants.size();
      for (std::size_t k = 0; k < constants.size(); ++k) {
        if (!tried[k] && change(k) <= (next < constants.size() ? change(next) : kMaxChange))
          next = k;
      }
      if (next == constants.size()) break;
      tried[next] = true;
      held.push_back(constants[next] = simplest_near(constants[next]));
      Formula trial = fitted(formula.with_constants(constants), samples, loss, kSteps, held);
      if (nats_of(trial) <= nats_of(formula) + kMaxNats) {
        formula = std::move(trial);
      } else {
        held.pop_back();
      }
    }
    if (held.size() == origins.size()) continue;
    if (auto simple = scored(simplified(formula, false, origins), samples, rules)) {
      simple->is_round = true;
      all.push_back(std::move(*simple));
    }
  }
  return all;
}

}  // namespace brood::detail
