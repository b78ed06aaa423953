#include "hypervolume_selection.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <span>

#include <brood/internal/dominance.hpp>

namespace brood::detail {
namespace hypervolume {

using Points = Rows<const double>;

/// The reference point, where the front reaches from 0 to 1.
constexpr double kReference = 1.1;

/// The places of those to drop from a front of two objectives, which is sorted by the first. Its
/// ends stay.
std::vector<std::size_t> thin_line(Points points, std::size_t surplus) {
  std::vector<std::size_t> alive(points.count);
  std::iota(alive.begin(), alive.end(), 0);
  std::vector<std::size_t> dropped;
  while (dropped.size() < surplus) {
    std::size_t least = alive.size() - 1;
    double smallest = HUGE_VAL;
    for (std::size_t k = 1; k + 1 < alive.size(); ++k) {
      const std::span<const double> own = points[alive[k]];
      const double area = (points[alive[k + 1]][0] - own[0]) * (points[alive[k - 1]][1] - own[1]);
      if (area >= smallest) continue;
      smallest = area;
      least = k;
    }
    dropped.push_back(alive[least]);
    alive.erase(alive.begin() + static_cast<std::ptrdiff_t>(least));
  }
  return dropped;
}

/// What a point alone dominates, from the lengths of rays that it sends out until another point's
/// region or the reference stops them (Shang, Ishibuchi and Ni, 2020). Exact volumes take time that
/// grows exponentially with the objectives.
class Contributions {
 public:
  Contributions(Points points, Rng& rng)
      : points_(points), slowness_(points.width), rays_(points.count), volumes_(points.count) {
    for (std::size_t ray = 0; ray < kRays; ++ray) {
      float squares = 0;
      for (Lengths& axis : slowness_) {
        axis.at(ray) = std::abs(rng.normal()) + 1e-6F;
        squares += axis.at(ray) * axis.at(ray);
      }
      for (Lengths& axis : slowness_) axis.at(ray) = std::sqrt(squares) / axis.at(ray);
    }
    for (std::size_t i = 0; i < points.count; ++i) measure(i);
  }

  /// Returns its place.
  std::size_t drop_least() {
    const auto least =
        static_cast<std::size_t>(std::ranges::min_element(volumes_) - volumes_.begin());
    volumes_[least] = HUGE_VAL;
    for (std::size_t i = 0; i < points_.count; ++i) {
      if (is_dropped(i) || !could_stop(least, i)) continue;
      const Lengths lengths = lengths_to(least, i);
      if (!std::ranges::equal(lengths, rays_[i], std::greater())) measure(i);
    }
    return least;
  }

 private:
  static constexpr std::size_t kRays = 64;
  using Lengths = std::array<float, kRays>;

  [[nodiscard]] bool is_dropped(std::size_t i) const { return volumes_[i] == HUGE_VAL; }

  /// No ray gets further along an axis than it is long.
  [[nodiscard]] bool could_stop(std::size_t other, std::size_t i) const {
    for (std::size_t k = 0; k < points_.width; ++k) {
      if (static_cast<float>(points_[other][k] - points_[i][k]) > longest_[i]) return false;
    }
    return true;
  }

  /// How far each ray of point `i` goes before `other` dominates it.
  [[nodiscard]] Lengths lengths_to(std::size_t other, std::size_t i) const {
    Lengths lengths{};
    for (std::size_t k = 0; k < points_.width; ++k) {
      const auto gap = static_cast<float>(points_[other][k] - points_[i][k]);
      if (gap <= 0) continue;
      for (std::size_t ray = 0; ray < kRays; ++ray)
        lengths[ray] = std::max(lengths[ray], gap * slowness_[k][ray]);
    }
    return lengths;
  }

  void measure(std::size_t i) {
    Lengths rays;
    rays.fill(HUGE_VALF);
    for (std::size_t k = 0; k < points_.width; ++k) {
      const auto room = static_cast<float>(kReference - points_[i][k]);
      for (std::size_t ray = 0; ray < kRays; ++ray)
        rays[ray] = std::min(rays[ray], room * slowness_[k][ray]);
    }
    longest_[i] = std::ranges::max(rays);
    for (std::size_t other = 0, seen = 0; other < points_.count; ++other) {
      if (other == i || is_dropped(other) || !could_stop(other, i)) continue;
      const Lengths lengths = lengths_to(other, i);
      for (std::size_t ray = 0; ray < kRays; ++ray) rays[ray] = std::min(rays[ray], lengths[ray]);
      if (++seen % 8 == 0) longest_[i] = std::ranges::max(rays);
    }
    longest_[i] = std::ranges::max(rays);
    rays_[i] = rays;
    volumes_[i] = 0;
    for (const double length : rays) {
      double power = 1;
      for (std::size_t k = 0; k < points_.width; ++k) power *= length;
      volumes_[i] += power;
    }
  }

  Points points_;
  /// For each objective, the inverse of each ray's step along it.
  std::vector<Lengths> slowness_;
  std::vector<Lengths> rays_;
  std::vector<float> longest_ = std::vector<float>(points_.count);
  /// In proportion to the volumes; infinite once dropped.
  std::vector<double> volumes_;
};

/// The members' costs, each objective from 0 to 1.
std::vector<double> normalized(Points merits, std::span<const std::size_t> members) {
  std::vector<double> costs(members.size() * merits.width);
  for (std::size_t k = 0; k < merits.width; ++k) {
    const auto cost = [&](std::size_t i) { return std::clamp(-merits[i][k], -1e300, 1e300); };
    const auto [least, most] = std::ranges::minmax(members, {}, cost);
    const double range = cost(most) - cost(least);
    for (std::size_t place = 0; place < members.size() && range > 0; ++place)
      costs[place * merits.width + k] = (cost(members[place]) - cost(least)) / range;
  }
  return costs;
}

/// Those to drop of a front's `members`, which are in dictionary order.
std::vector<std::size_t> thin(Points merits, std::span<const std::size_t> members,
                              std::size_t surplus, Rng& rng) {
  // Copies add nothing, and each that went would have all the others measured again.
  std::vector<std::size_t> dropped;
  std::vector<std::size_t> others;
  for (const std::size_t i : members) {
    const bool is_copy = !others.empty() && std::ranges::equal(merits[i], merits[others.back()]);
    (is_copy && dropped.size() < surplus ? dropped : others).push_back(i);
  }
  if (dropped.size() == surplus) return dropped;

  const std::vector<double> costs = normalized(merits, others);
  const Points points = rows(std::span(costs), merits.width);
  if (points.width == 2) {
    for (const std::size_t place : thin_line(points, surplus - dropped.size()))
      dropped.push_back(others[place]);
    return dropped;
  }
  Contributions contributions(points, rng);
  while (dropped.size() < surplus) dropped.push_back(others[contributions.drop_least()]);
  return dropped;
}

}  // namespace hypervolume

std::vector<double> hypervolume_merits(const Population& population, std::size_t needed, Rng& rng) {
  const std::vector<double> values = objective_merits(population);
  const hypervolume::Points merits = rows(std::span(values), population.ordering().objectives());
  std::vector<double> result(population.size(), kNoMerit);
  std::vector<std::vector<std::size_t>> fronts;
  for (const std::uint32_t i : dictionary_order(merits)) {
    if (merits[i][0] == kNoMerit) continue;
    const auto front =
        std::ranges::partition_point(fronts, [&](const std::vector<std::size_t>& members) {
          return std::ranges::any_of(std::views::reverse(members), [&](std::size_t member) {
            return dominates(merits[member], merits[i]);
          });
        });
    result[i] = 0.0 - static_cast<double>(front - fronts.begin());
    (front == fronts.end() ? fronts.emplace_back() : *front).push_back(i);
  }
  for (const std::vector<std::size_t>& members : fronts) {
    if (needed > 0 && members.size() > needed) {
      for (const std::size_t i : hypervolume::thin(merits, members, members.size() - needed, rng))
        result[i] -= 0.5;
    }
    needed -= std::min(needed, members.size());
  }
  return result;
}

}  // namespace brood::detail
