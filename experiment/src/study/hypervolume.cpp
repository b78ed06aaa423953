#include "hypervolume.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

namespace brood::experiment {
namespace {

using Point = std::vector<double>;

/// While, Bradstreet and Barone's method, on the first `count` objectives: the volume is the sum of
/// what each point adds to those that are better in the last.
double volume_of(Front points, const Point& reference, std::size_t count) {
  const std::size_t last = count - 1;
  std::ranges::sort(points, {}, [last](const Point& point) { return point[last]; });
  if (count == 1) return points.empty() ? 0 : reference[0] - points[0][0];
  const auto covers = [last](const Point& a, const Point& b) {
    return std::equal(a.begin(), a.begin() + static_cast<std::ptrdiff_t>(last), b.begin(),
                      std::less_equal());
  };
  double volume = 0;
  Front better;
  for (const Point& point : points) {
    if (std::ranges::any_of(better, [&](const Point& other) { return covers(other, point); }))
      continue;
    Front overlaps = better;
    double box = 1;
    for (std::size_t k = 0; k < last; ++k) {
      box *= reference[k] - point[k];
      for (Point& overlap : overlaps) overlap[k] = std::max(overlap[k], point[k]);
    }
    volume +=
        (box - volume_of(std::move(overlaps), reference, last)) * (reference[last] - point[last]);
    std::erase_if(better, [&](const Point& other) { return covers(point, other); });
    better.push_back(point);
  }
  return volume;
}

}  // namespace

std::vector<double> reference_point(const std::vector<Front>& fronts) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Point best;
  Point worst;
  for (const Front& front : fronts) {
    for (const Point& point : front) {
      best.resize(std::max(best.size(), point.size()), kInfinity);
      worst.resize(best.size(), -kInfinity);
      for (std::size_t k = 0; k < point.size(); ++k) {
        if (!std::isfinite(point[k])) continue;
        best[k] = std::min(best[k], point[k]);
        worst[k] = std::max(worst[k], point[k]);
      }
    }
  }
  for (std::size_t k = 0; k < worst.size(); ++k)
    worst[k] += worst[k] > best[k] ? (worst[k] - best[k]) / 10 : 1;
  return worst;
}

double hypervolume(Front points, const std::vector<double>& reference) {
  std::erase_if(points, [&reference](const Point& point) {
    return !std::ranges::equal(point, reference, [](double own, double limit) {
      return std::isfinite(own) && own < limit;
    });
  });
  return points.empty() ? 0 : volume_of(std::move(points), reference, reference.size());
}

}  // namespace brood::experiment
