#include "neighbours.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>

namespace brood::detail {
namespace neighbours {

using Place = std::array<double, 3>;
/// Squared distances and their cities, nearest first.
using Found = std::vector<std::pair<double, int>>;

void offer(Found& found, std::size_t wanted, std::pair<double, int> city) {
  found.insert(std::ranges::upper_bound(found, city), city);
  if (found.size() > wanted) found.pop_back();
}

/// A k-d tree in an array: the middle of each range parts it along the axis on which it is widest.
class KdTree {
 public:
  /// Reorders `order`, which must outlive it.
  KdTree(const Tours& tours, std::span<int> order) : order_(order), axes_(order.size()) {
    for (const City& city : tours.cities) places_.push_back({city.x, city.y, city.z});
    build(0, order.size());
  }

  /// Bit 0 of a `quadrant` asks for a larger x, and bit 1 for a larger y.
  [[nodiscard]] Found nearest(int city, std::size_t wanted,
                              std::optional<unsigned> quadrant) const {
    Found found;
    search({city, wanted, quadrant}, 0, order_.size(), found);
    return found;
  }

 private:
  struct Query {
    int city;
    std::size_t wanted;
    std::optional<unsigned> quadrant;

    [[nodiscard]] bool allows(unsigned axis, bool larger) const {
      return !quadrant || axis == 2 || ((*quadrant >> axis & 1U) != 0) == larger;
    }
  };

  void build(std::size_t first, std::size_t end) {
    if (end - first < 2) return;
    const std::span range = order_.subspan(first, end - first);
    const std::size_t middle = (first + end) / 2;
    double widest = 0;
    for (std::uint8_t axis = 0; axis < 3; ++axis) {
      const auto [least, most] =
          std::ranges::minmax(range, {}, [&](int city) { return places_[city][axis]; });
      if (places_[most][axis] - places_[least][axis] <= widest) continue;
      widest = places_[most][axis] - places_[least][axis];
      axes_[middle] = axis;
    }
    std::ranges::nth_element(
        range, range.begin() + static_cast<std::ptrdiff_t>(middle - first), {},
        [&](int city) { return std::pair(places_[city][axes_[middle]], city); });
    build(first, middle);
    build(middle + 1, end);
  }

  void search(const Query& query, std::size_t first, std::size_t end, Found& found) const {
    if (first == end) return;
    const std::size_t middle = (first + end) / 2;
    const int city = order_[middle];
    Place gap{};
    for (std::size_t k = 0; k < 3; ++k) gap[k] = places_[city][k] - places_[query.city][k];
    if (city != query.city && query.allows(0, gap[0] > 0) && query.allows(1, gap[1] > 0))
      offer(found, query.wanted, {gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2], city});
    const double across = gap[axes_[middle]];
    const bool larger = across > 0;
    search(query, larger ? first : middle + 1, larger ? middle : end, found);
    // Even an empty quadrant must not cost a visit to every city.
    constexpr std::size_t kMaxFruitless = 4096;
    const bool in_reach = found.size() < query.wanted
                              ? !query.quadrant || end - first <= kMaxFruitless
                              : across * across < found.back().first;
    if (in_reach && query.allows(axes_[middle], larger))
      search(query, larger ? middle + 1 : first, larger ? end : middle, found);
  }

  std::vector<Place> places_;
  std::span<int> order_;
  std::vector<std::uint8_t> axes_;
};

std::vector<int> in_space(const KdTree& tree, int city, std::size_t wanted) {
  constexpr std::size_t kInQuadrant = 2;
  std::vector<int> cities;
  const auto add = [&](const Found& found) {
    for (const auto& [square, other] : found) {
      if (cities.size() < wanted && std::ranges::find(cities, other) == cities.end())
        cities.push_back(other);
    }
  };
  for (unsigned quadrant = 0; quadrant < 4; ++quadrant)
    add(tree.nearest(city, kInQuadrant, quadrant));
  add(tree.nearest(city, wanted, std::nullopt));
  return cities;
}

std::vector<int> in_matrix(const Tours& tours, int city, std::size_t wanted) {
  Found found;
  for (int other = 0; other < tours.size; ++other) {
    if (other != city) offer(found, wanted, {tours.distance(city, other), other});
  }
  std::vector<int> cities;
  for (const auto& [distance, other] : found) cities.push_back(other);
  return cities;
}

}  // namespace neighbours

Neighbours::Neighbours(Context& context, const Tours& tours)
    : width_(std::min<std::size_t>(10, tours.genes() - 1)),
      legs_(tours.genes() * width_),
      order_(tours.genes()) {
  std::iota(order_.begin(), order_.end(), 0);
  std::optional<neighbours::KdTree> tree;
  if (tours.metric != Tours::Metric::matrix) tree.emplace(tours, order_);
  Engine::parallel_for(context, order_.size(), 256, [&](std::size_t first, std::size_t end) {
    for (const int city : std::span(order_).subspan(first, end - first)) {
      const std::span own = std::span(legs_).subspan(city * width_, width_);
      std::ranges::transform(tree ? neighbours::in_space(*tree, city, width_)
                                  : neighbours::in_matrix(tours, city, width_),
                             own.begin(),
                             [&](int other) { return Leg{other, tours.distance(city, other)}; });
      std::ranges::sort(own, {}, [](const Leg& leg) { return std::pair(leg.distance, leg.city); });
    }
  });
}

}  // namespace brood::detail
