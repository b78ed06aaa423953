// How far a formula may stray on rows that it has not seen, by interval arithmetic.
#pragma once

#include <vector>

#include <brood/internal/formula.hpp>
#include <brood/math.hpp>

#include "samples.hpp"

namespace brood::detail {

/// Where new values of a column are likely to lie: past each extreme by as far as that lies past
/// its neighbours, but never across 0.
Interval<double> likely_range(std::vector<double> values);

/// How wide a tame formula's bounds may be, for a target of that range.
double usual_width(Interval<double> target, RealLoss loss);

/// 0 for bounds of at most the `usual` width, rising to 1 for a hundred times that, or for none.
BROOD_HD inline double wildness(double width, double usual) {
  constexpr double kWildest = 100;
  if (width <= usual) return 0;
  return width < kWildest * usual ? math::log(width / usual) / math::log(kWildest) : 1;
}

/// The widest angle that so many rows can follow a wave through, with three rows to a turn. A
/// faster one gives each row a value of its own, and so can learn them by heart.
inline double resolved_angle(std::size_t rows) { return 2 * static_cast<double>(rows) + 8; }
/// The wildness() of such a wave, which only a law can outweigh.
inline constexpr double kAliasing = 100;

class InputBounds {
 public:
  InputBounds(const Samples& training, RealLoss loss);

  /// Whether the formula is bounded wherever each input lies within its training rows' range.
  [[nodiscard]] bool contain(const Formula& formula) const;
  /// Over their likely_range().
  [[nodiscard]] double wildness_of(const Formula& formula) const;
  /// Whether its only values are 0 and 1.
  [[nodiscard]] bool is_indicator(std::size_t input) const { return indicators_[input]; }

 private:
  std::vector<Interval<double>> seen_;
  std::vector<Interval<double>> likely_;
  std::vector<bool> indicators_;
  double usual_width_;
};

}  // namespace brood::detail
