#include "statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace brood::experiment {
namespace {

/// The chance that U is at most `u`. The counts are the coefficients of a Gaussian binomial.
double exact_tail(std::size_t smaller, std::size_t larger, std::size_t u) {
  std::vector<long double> chances(u + 1);
  chances[0] = 1;
  for (std::size_t k = 1; k <= smaller; ++k) {
    for (std::size_t i = k; i <= u; ++i) chances[i] += chances[i - k];
    for (std::size_t i = u; i >= larger + k; --i) chances[i] -= chances[i - larger - k];
    for (long double& chance : chances) chance = chance * k / (larger + k);
  }
  return static_cast<double>(std::accumulate(chances.begin(), chances.end(), 0.0L));
}

}  // namespace

Interval wilson_interval(std::size_t successes, std::size_t trials) {
  constexpr double kZ = 1.959963984540054;
  if (trials == 0) return {0, 1};
  const auto hits = static_cast<double>(successes);
  const auto n = static_cast<double>(trials);
  const double centre = (hits + kZ * kZ / 2) / (n + kZ * kZ);
  const double reach = kZ * std::sqrt(hits * (n - hits) / n + kZ * kZ / 4) / (n + kZ * kZ);
  return {successes == 0 ? 0 : centre - reach, successes == trials ? 1 : centre + reach};
}

double quantile(Sample sample, double share) {
  if (sample.empty()) return NAN;
  std::ranges::sort(sample);
  const double place = share * static_cast<double>(sample.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  const double low = sample[below];
  const double high = sample[std::min(below + 1, sample.size() - 1)];
  const double part = place - std::floor(place);
  if (std::isinf(low) || std::isinf(high)) return part > 0 && !std::isinf(low) ? high : low;
  return std::lerp(low, high, part);
}

std::optional<double> computational_effort(Sample successes, std::size_t runs) {
  constexpr double kRisk = 0.01;
  constexpr double kRounding = 1e-9;
  std::ranges::sort(successes);
  std::optional<double> least;
  for (std::size_t k = 0; k < successes.size(); ++k) {
    const double failure = static_cast<double>(runs - k - 1) / static_cast<double>(runs);
    const double restarts =
        std::max(std::ceil(std::log(kRisk) / std::log(failure) - kRounding), 1.0);
    least = std::min(least.value_or(INFINITY), restarts * successes[k]);
  }
  return least;
}

RankSum rank_sum_test(const Sample& first, const Sample& second) {
  struct Tie {
    double firsts = 0;
    double seconds = 0;
  };
  std::map<double, Tie> ties;
  for (const double value : first) ++ties[value].firsts;
  for (const double value : second) ++ties[value].seconds;
  double u = 0;
  double seconds_below = 0;
  double tied = 0;
  for (const auto& [value, tie] : ties) {
    u += tie.firsts * (seconds_below + tie.seconds / 2);
    seconds_below += tie.seconds;
    tied += std::pow(tie.firsts + tie.seconds, 3) - tie.firsts - tie.seconds;
  }

  constexpr std::size_t kMaxExact = 8;
  const auto [smaller, larger] = std::minmax({first.size(), second.size()});
  const auto pairs = static_cast<double>(smaller * larger);
  const auto n = static_cast<double>(smaller + larger);
  const double lower = std::min(u, pairs - u);
  double p = 1;
  if (tied == 0 && smaller <= kMaxExact) {
    p = 2 * exact_tail(smaller, larger, static_cast<std::size_t>(lower));
  } else if (ties.size() > 1) {
    const double variance = pairs / 12 * (n + 1 - tied / (n * (n - 1)));
    p = std::erfc((pairs / 2 - lower - 0.5) / std::sqrt(2 * variance));
  }
  return {u, std::min(p, 1.0), u / pairs};
}

Sample holm(const Sample& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return p_values[i]; });
  Sample adjusted(p_values.size());
  double least = 0;
  for (std::size_t k = 0; k < order.size(); ++k) {
    least = std::max(least, static_cast<double>(order.size() - k) * p_values[order[k]]);
    adjusted[order[k]] = std::min(least, 1.0);
  }
  return adjusted;
}

}  // namespace brood::experiment
