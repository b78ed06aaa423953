#include "augmented_lagrangian.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <brood/math.hpp>

namespace brood::detail {
namespace {

/// The range of the finite trials' values, without the outer tenths.
template <class Value>
double spread_of(std::span<const Trial> trials, Value value) {
  std::vector<double> values;
  for (const Trial& trial : trials) {
    if (trial.is_finite()) values.push_back(value(trial));
  }
  return values.empty() ? 0 : quantile_of(values, 0.9) - quantile_of(values, 0.1);
}

}  // namespace

AugmentedLagrangian::AugmentedLagrangian(const Domain& domain)
    : domain_(&domain), multipliers_(domain.constraints), penalties_(domain.constraints) {}

double AugmentedLagrangian::operator()(const Trial& trial) const {
  if (!trial.is_finite()) return HUGE_VAL;
  double sum = trial.cost;
  for (std::size_t k = 0; k < penalties_.size(); ++k) {
    if (penalties_[k] == 0) continue;
    const double value = std::max(trial.constraints[k], -multipliers_[k] / penalties_[k]);
    sum += value * (multipliers_[k] + penalties_[k] * value / 2);
  }
  return std::isnan(sum) ? HUGE_VAL : sum;
}

void AugmentedLagrangian::adapt(const Trial& centre, std::span<const Trial> samples) {
  for (std::size_t k = 0; k < penalties_.size(); ++k) {
    if (penalties_[k] > 0) continue;
    const double costs = spread_of(samples, [](const Trial& trial) { return trial.cost; });
    const double values =
        spread_of(samples, [k](const Trial& trial) { return trial.constraints[k]; });
    if (values > 1e-100) penalties_[k] = 100 * (costs > 0 ? costs : 1) / (values * values);
  }
  if (!centre.is_finite()) return;
  const Trial& earlier = earlier_ ? *earlier_ : centre;
  const auto n = static_cast<double>(domain_->size());
  const double change = std::abs((*this)(centre) - (*this)(earlier));
  const double rate = std::numbers::ln2 / std::sqrt(n);
  for (std::size_t k = 0; k < penalties_.size(); ++k) {
    const double value = centre.constraints[k];
    double& penalty = penalties_[k];
    const bool active = penalty * value > -multipliers_[k];
    multipliers_[k] = std::max(0.0, multipliers_[k] + penalty * value / 5);
    if (!active) continue;
    // It grows while it counts for little, or while the constraint's value hardly moves.
    const bool weak =
        penalty * value * value < 10 * change / n ||
        5 * std::abs(value - earlier.constraints[k]) < std::abs(earlier.constraints[k]);
    // Where no sample meets it, the distribution would otherwise shrink before the penalty tells.
    const bool missed =
        std::ranges::all_of(samples, [k](const Trial& trial) { return trial.constraints[k] > 0; });
    penalty = std::min(penalty * math::exp(missed ? rate : (weak ? rate / 4 : -rate)), 1e100);
  }
  earlier_ = centre;
}

void AugmentedLagrangian::serialize(const Serializer& state) {
  state.array("multipliers", span_of(multipliers_));
  state.array("penalties", span_of(penalties_));
  detail::serialize(state, "earlier", *domain_, earlier_);
}

}  // namespace brood::detail
