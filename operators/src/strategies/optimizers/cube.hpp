// From an optimiser's coordinates to genes, on either device.
#pragma once

#include <cmath>
#include <cstddef>

#include <brood/vectors.hpp>

namespace brood::detail {

/// How a gene follows from a coordinate of the cube.
struct Edge {
  /// Of a variable that is fixed.
  static constexpr std::size_t kNoCoordinate = ~std::size_t{0};

  std::size_t coordinate = kNoCoordinate;
  double lower = 0;
  /// The length of the variable's scale.
  double unit = 0;

  [[nodiscard]] BROOD_HD double gene(const Reals& space, std::size_t k, double x) const {
    if (!(x > lower)) return space.lowest(k);
    if (x >= lower + 1) return space.highest(k);
    if (space.is_whole(k)) return space.clamp(k, space.lowest(k) + std::floor(x * unit));
    return space.value_at(k, x * unit);
  }
};

/// Within this of an edge's ends, fold() bends.
inline constexpr double kFoldMargin = 0.05;

/// Maps any number smoothly onto the edge from `lower`: unchanged in the middle, along a parabola
/// near the ends, and mirrored beyond. So a normal distribution needs no repair, and an optimum on
/// a bound is as smooth as any other. The method is Hansen's.
BROOD_HD inline double fold(double x, double lower) {
  constexpr double kLength = 1 + 2 * kFoldMargin;
  if (x >= lower + kFoldMargin && x <= lower + (1 - kFoldMargin)) return x;
  double along = std::abs(x - lower + kFoldMargin);
  along -= 2 * kLength * std::floor(along / (2 * kLength));
  if (along > kLength) along = 2 * kLength - along;
  if (along < 2 * kFoldMargin) return lower + along * along / (4 * kFoldMargin);
  if (along < 1) return lower + (along - kFoldMargin);
  return (lower + 1) - (kLength - along) * (kLength - along) / (4 * kFoldMargin);
}

/// What fold() takes to `x`, from nearest to the edge.
inline double unfold(double x, double lower) {
  const auto bent = [](double gap) { return std::sqrt(4 * kFoldMargin * std::max(gap, 0.0)); };
  if (x < lower + kFoldMargin) return lower - kFoldMargin + bent(x - lower);
  return x > lower + (1 - kFoldMargin) ? lower + (1 + kFoldMargin) - bent(lower + 1 - x) : x;
}

}  // namespace brood::detail
