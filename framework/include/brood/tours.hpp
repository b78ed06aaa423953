// Round trips through cities: permutations whose operators know the distances.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <brood/vectors.hpp>

namespace brood {

struct City {
  double x = 0;
  double y = 0;
  double z = 0;
};

struct Tours {
  using Gene = int;
  static constexpr std::string_view kName = "tours";
  /// TSPLIB's. All but `matrix` round each leg to a whole number.
  enum class Metric : std::uint8_t { matrix, euclidean, ceiling, manhattan, maximum, att };

  int size = 1;
  Metric metric = Metric::matrix;
  /// Symmetric, row after row. Only `matrix` has it.
  Array<double> distances{};
  Array<City> cities{};

  [[nodiscard]] BROOD_HD double distance(int from, int to) const {
    if (metric == Metric::matrix) return distances[from * genes() + to];
    const double dx = std::abs(cities[from].x - cities[to].x);
    const double dy = std::abs(cities[from].y - cities[to].y);
    const double dz = std::abs(cities[from].z - cities[to].z);
    const double square = dx * dx + dy * dy + dz * dz;
    switch (metric) {
      case Metric::ceiling:
        return std::ceil(std::sqrt(square));
      case Metric::att:
        return std::ceil(std::sqrt(square / 10));
      case Metric::manhattan:
        return std::floor(dx + dy + dz + 0.5);
      case Metric::maximum:
        return std::floor(std::max(dx > dy ? dx : dy, dz) + 0.5);
      default:
        return std::floor(std::sqrt(square) + 0.5);
    }
  }

  [[nodiscard]] BROOD_HD double length(std::span<const int> tour) const {
    double sum = 0;
    for (int from = tour.back(); const int to : tour) {
      sum += distance(from, to);
      from = to;
    }
    return sum;
  }

  [[nodiscard]] constexpr std::size_t genes() const { return static_cast<std::size_t>(size); }
  [[nodiscard]] std::optional<Permutations> alias() const { return Permutations{size}; }
  void check() const {
    detail::require(
        metric == Metric::matrix ? distances.size() == genes() * genes() : cities.size() == genes(),
        "tours need a distance for each pair of cities, or a place for each city");
  }
  void check(std::span<const Gene> genome) const { Permutations{size}.check(genome); }
};

}  // namespace brood
