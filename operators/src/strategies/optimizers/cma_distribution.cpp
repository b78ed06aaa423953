#include "cma_distribution.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <brood/math.hpp>

#include "cube.hpp"

namespace brood::detail {

std::size_t default_cma_population(std::size_t size) {
  return 4 + static_cast<std::size_t>(3 * math::log(static_cast<double>(size)));
}

CmaDistribution::CmaDistribution(const Domain& domain, Covariance& covariance, bool diagonal,
                                 std::size_t lambda, double sigma)
    : domain_(&domain),
      covariance_(&covariance),
      n_(static_cast<double>(domain.size())),
      weights_(lambda),
      widest_(std::max(sigma, 0.15)),
      mean_(domain.lower + 0.5),
      sigma_(sigma),
      p_sigma_(domain.size()),
      p_c_(domain.size()),
      deviations_(1.0, domain.size()) {
  // Of the better half, and of the worse.
  std::array<double, 2> sums{};
  std::array<double, 2> squares{};
  for (std::size_t i = 0; i < lambda; ++i) {
    weights_[i] = math::log(static_cast<double>(lambda + 1) / static_cast<double>(2 * i + 2));
    sums.at(weights_[i] < 0 ? 1 : 0) += std::abs(weights_[i]);
    squares.at(weights_[i] < 0 ? 1 : 0) += weights_[i] * weights_[i];
  }
  const double n = n_;
  mu_eff_ = sums[0] * sums[0] / squares[0];
  c_sigma_ = (mu_eff_ + 2) / (n + mu_eff_ + 3);
  d_sigma_ = 1 + 2 * std::max(0.0, std::sqrt((mu_eff_ - 1) / (n + 1)) - 1) + c_sigma_;
  c_c_ = (4 + mu_eff_ / n) / (n + 4 + 2 * mu_eff_ / n);
  // A diagonal has fewer values to learn (Ros and Hansen, 2008).
  const double gain = diagonal ? (n + 2) / 3 : 1;
  c_1_ = gain * 2 / ((n + 1.3) * (n + 1.3) + mu_eff_);
  c_mu_ =
      std::min(1 - c_1_, gain * 2 * (mu_eff_ - 1.75 + 1 / mu_eff_) / ((n + 2) * (n + 2) + mu_eff_));
  const double negative =
      std::min({1 + c_1_ / c_mu_, 1 + 2 * sums[1] * sums[1] / squares[1] / (mu_eff_ + 2),
                (1 - c_1_ - c_mu_) / (n * c_mu_)});
  for (double& weight : weights_) weight *= weight < 0 ? negative / sums[1] : 1 / sums[0];
  weight_sum_ = 1 - negative;
  // Hansen's rule counts n. Many samples average out, so their sum changes the matrix far less.
  const double reach = 1 + std::sqrt(n / mu_eff_);
  const double change = (c_1_ + c_mu_) * std::min(n, 5 * reach * reach);
  if (!diagonal) gap_ = 1 + static_cast<std::uint64_t>(0.5 / change);
}

void CmaDistribution::move_to(const Vector& x) {
  for (std::size_t i = 0; i < x.size(); ++i) mean_[i] = unfold(x[i], domain_->lower[i]);
  keep_levels_apart();
}

void CmaDistribution::update(const NormalSamples& samples) {
  Vector z(mean_.size());
  Vector step(mean_.size());
  covariance_->recombine(samples, span_of(z), span_of(step));
  mean_ += sigma_ * step;

  p_sigma_ = (1 - c_sigma_) * p_sigma_ + std::sqrt(c_sigma_ * (2 - c_sigma_) * mu_eff_) * z;
  cold_ *= (1 - c_sigma_) * (1 - c_sigma_);
  const double chi = std::sqrt(n_) * (1 - 1 / (4 * n_) + 1 / (21 * n_ * n_));
  const double length = std::sqrt(dot(p_sigma_, p_sigma_)) / chi;
  const bool stalled = length >= (1.4 + 2 / (n_ + 1)) * std::sqrt(1 - cold_);
  const double inflow = c_c_ * (2 - c_c_);
  p_c_ = (1 - c_c_) * p_c_ + (stalled ? 0 : std::sqrt(inflow * mu_eff_)) * z;
  covariance_->adapt(samples, span_of(p_c_),
                     {1 - c_1_ * (stalled ? 1 - inflow : 1) - c_mu_ * weight_sum_, c_1_, c_mu_});
  sigma_ *= math::exp(std::min(c_sigma_ / d_sigma_ * (length - 1), 1.0));

  if (++generation_ % gap_ == 0) {
    converged_ = !covariance_->factorize(span_of(p_c_));
    covariance_->deviations(span_of(deviations_));
  }
  keep_levels_apart();
}

void CmaDistribution::keep_levels_apart() {
  const double narrowest = std::min(0.2, mu_eff_ / n_);
  Vector factors(deviations_.size());
  for (std::size_t i = 0; i < factors.size(); ++i) {
    const double levels = domain_->levels[i];
    const double deviation = sigma_ * deviations_[i];
    factors[i] = std::clamp(deviation, levels > 0 ? narrowest / levels : 0, widest_) / deviation;
  }
  if (factors.min() == 1 && factors.max() == 1) return;
  covariance_->stretch(span_of(factors));
  deviations_ *= factors;
}

bool CmaDistribution::steps_have_no_effect() const {
  bool continuous = false;
  for (std::size_t i = 0; i < mean_.size(); ++i) {
    if (domain_->levels[i] > 0) continue;
    if (sigma_ * deviations_[i] > 1e-15 * std::max(std::abs(mean_[i]), 1e-5)) return false;
    continuous = true;
  }
  return continuous;
}

/// Whether the latest generations lead those some time before by little more than their own spread.
/// On a rugged function, a run would otherwise crawl for most of a budget.
bool CmaDistribution::stagnates() const {
  constexpr std::size_t kEvery = 16;
  // The covariance matrix must have had time to adapt, and so must a Lagrangian, whose values rise
  // as it does.
  const bool constrained = domain_->constraints > 0;
  const auto least =
      static_cast<std::size_t>((constrained ? 100 : 30) +
                               30 * n_ / static_cast<double>(weights_.size()) + 2 / (c_1_ + c_mu_));
  if (bests_.size() < least || generation_ % kEvery != 0) return false;
  const std::size_t span = std::max(least, bests_.size() / 5);
  const auto typical = [span](std::span<const double> costs, std::size_t ago) {
    const std::span<const double> part = costs.last(ago).first(span * 3 / 10);
    return quantile_of({part.begin(), part.end()}, 0.5);
  };
  const std::size_t lately = span * 3 / 10;
  const double spread = typical(medians_, lately) - typical(bests_, lately);
  return std::ranges::none_of(std::array{&bests_, &medians_}, [&](const auto* costs) {
    return typical(*costs, span) - typical(*costs, lately) > (constrained ? 0 : 2 * spread);
  });
}

void CmaDistribution::check_progress(Costs costs, double record) {
  constexpr std::size_t kMaxHistory = 20'000;
  if (bests_.size() == kMaxHistory) {
    for (auto* history : {&bests_, &medians_})
      history->erase(history->begin(), history->begin() + kMaxHistory / 2);
  }
  bests_.push_back(costs.best);
  medians_.push_back(costs.median);
  const bool in_range = sigma_ > 1e-150 && sigma_ < 1e150;
  converged_ = converged_ || !in_range || steps_have_no_effect() || stagnates();

  const auto span = static_cast<std::size_t>(10 + 30 * n_ / static_cast<double>(weights_.size()));
  if (bests_.size() < span) return;
  const auto [least, most] = std::ranges::minmax(std::span(bests_).last(span));
  // Digits of a local optimum that is far from the record are not worth their evaluations. Whole
  // variables make many such optima, and a few of their samples are always far off.
  const bool continuous = domain_->is_continuous();
  const double negligible = continuous ? std::max(1e-14 * std::abs(least), 0.01 * (least - record))
                                       : std::max(1e-9 * std::abs(least), 0.3 * (least - record));
  const double spread = continuous ? std::max(most, costs.median) : most;
  converged_ = converged_ || !(spread - least > negligible);
}

void CmaDistribution::serialize(const Serializer& state) {
  state.array("mean", span_of(mean_));
  state("sigma", sigma_);
  state.array("p_sigma", span_of(p_sigma_));
  state.array("p_c", span_of(p_c_));
  state("cold", cold_);
  state.array("deviations", span_of(deviations_));
  state("generation", generation_);
  state.list("bests", bests_);
  medians_.resize(bests_.size());
  state.array("medians", medians_);
  state("converged", converged_);
  covariance_->serialize(state);
}

}  // namespace brood::detail
