#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <brood/tours.hpp>

namespace brood::detail {

/// For each city, the few to which a good tour is likely to go from it, nearest first. In a plane,
/// some lie in each quadrant, so that clusters stay joined.
class Neighbours {
 public:
  struct Leg {
    int city;
    double distance;
  };

  Neighbours() = default;
  Neighbours(Context& context, const Tours& tours);

  [[nodiscard]] std::span<const Leg> of(int city) const {
    return std::span(legs_).subspan(city * width_, width_);
  }
  /// The cities, in an order that keeps most near ones together.
  [[nodiscard]] const std::vector<int>& order() const { return order_; }

 private:
  std::size_t width_ = 0;
  std::vector<Leg> legs_;
  std::vector<int> order_;
};

}  // namespace brood::detail
