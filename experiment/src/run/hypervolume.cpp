#include "hypervolume.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include <brood/rng.hpp>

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

/// In polar coordinates around the reference, from how far the points reach along random rays (Deng
/// and Zhang, 2019).
double estimated_volume(Front points, const Point& reference) {
  constexpr int kRays = 50'000;
  const auto objectives = static_cast<double>(reference.size());
  // The part of a unit ball in which all coordinates are positive.
  double volume = std::pow(std::numbers::pi / 4, objectives / 2) / std::tgamma(objectives / 2 + 1);
  for (std::size_t k = 0; k < reference.size(); ++k) {
    const double extent = reference[k] - std::ranges::min(points, {}, [k](const Point& point) {
                            return point[k];
                          })[k];
    for (Point& point : points) point[k] = (reference[k] - point[k]) / extent;
    volume *= extent;
  }
  Rng rng(0);
  Point inverse(reference.size());
  double sum = 0;
  for (int ray = 0; ray < kRays; ++ray) {
    double squares = 0;
    for (double& part : inverse) {
      part = 1 / (std::abs(rng.normal()) + 1e-9);
      squares += 1 / (part * part);
    }
    double reach = 0;
    for (const Point& point : points) {
      double own = HUGE_VAL;
      for (std::size_t k = 0; k < point.size() && own > reach; ++k)
        own = std::min(own, point[k] * inverse[k]);
      reach = std::max(reach, own);
    }
    sum += std::pow(reach * std::sqrt(squares), objectives);
  }
  return volume * sum / kRays;
}

}  // namespace

std::vector<double> signs_of(std::span<const Direction> directions) {
  std::vector<double> signs;
  for (const Direction direction : directions)
    signs.push_back(direction == Direction::minimize ? 1 : -1);
  return signs;
}

std::vector<double> with_signs(std::span<const double> point, std::span<const double> signs) {
  Point product(std::min(point.size(), signs.size()));
  for (std::size_t k = 0; k < product.size(); ++k) product[k] = point[k] * signs[k];
  return product;
}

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
  if (reference.size() > 5 && points.size() > 40)
    return estimated_volume(std::move(points), reference);
  return points.empty() ? 0 : volume_of(std::move(points), reference, reference.size());
}

}  // namespace brood::experiment
