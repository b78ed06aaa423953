// The built-in Rastrigin again, to compare a plugin's result and speed with.
#include <brood/plugin.hpp>

struct Twin {
  static constexpr auto direction = brood::Direction::minimize;
  int size = 30;

  void options(brood::Options& options) { options.add("size", size, "variables"); }
  [[nodiscard]] brood::Reals space() const { return {size, -5.12, 5.12}; }
  [[nodiscard]] BROOD_HD double fitness(std::span<const double> x) const {
    double sum = 0;
    for (const double value : x) {
      const double sine = brood::math::sin_pi(value);
      sum += value * value + 20 * sine * sine;
    }
    return sum;
  }
};

BROOD_PLUGIN(registry) { registry.problem<Twin>("rastrigin-twin"); }
