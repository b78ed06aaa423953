// The usual test functions, written as any plugin would write them.
#include <array>
#include <cmath>

#include <brood/math.hpp>
#include <brood/vectors.hpp>

#include "catalog.hpp"

namespace brood::detail {
namespace functions {

struct OneMax {
  int size = 256;

  void options(Options& options) { options.add("size", size, "bits").at_least(1); }
  [[nodiscard]] Bits space() const { return {size}; }
  [[nodiscard]] BROOD_HD int fitness(BitView bits) const { return bits.count(); }
  [[nodiscard]] bool solved(double ones) const { return ones == size; }
};

/// A function to minimise over a cube.
struct Cube {
  static constexpr Direction direction = Direction::minimize;
  double lower;
  double upper;
  int size = 30;

  constexpr Cube(double low, double high) : lower(low), upper(high) {}

  void options(Options& options, int fewest = 1) {
    options.add("size", size, "variables").at_least(fewest);
    options.add("lower", lower, "every variable's lower bound");
    options.add("upper", upper, "every variable's upper bound");
  }
  [[nodiscard]] Reals space() const { return {size, lower, upper}; }
};

struct Sphere : Cube {
  Sphere() : Cube(-5.12, 5.12) {}

  [[nodiscard]] BROOD_HD double fitness(std::span<const double> x) const {
    double sum = 0;
    for (const double value : x) sum += value * value;
    return sum;
  }
};

struct Rastrigin : Cube {
  Rastrigin() : Cube(-5.12, 5.12) {}

  [[nodiscard]] BROOD_HD double fitness(std::span<const double> x) const {
    double sum = 0;
    for (const double value : x) {
      // 10 - 10 cos(2 pi x), without the subtraction that would lose its digits near the optimum.
      const double sine = math::sin_pi(value);
      sum += value * value + 20 * sine * sine;
    }
    return sum;
  }
};

struct Rosenbrock : Cube {
  Rosenbrock() : Cube(-5, 10) {}

  void options(Options& options) { Cube::options(options, 2); }

  [[nodiscard]] BROOD_HD double fitness(std::span<const double> x) const {
    double sum = 0;
    for (std::size_t i = 0; i + 1 < x.size(); ++i) {
      const double value = x[i];
      const double valley = x[i + 1] - value * value;
      sum += 100 * valley * valley + (1 - value) * (1 - value);
    }
    return sum;
  }
};

struct Zdt1 {
  static constexpr Direction direction = Direction::minimize;
  int size = 30;

  void options(Options& options) { options.add("size", size, "variables").at_least(2); }
  [[nodiscard]] Reals space() const { return {size, 0, 1}; }
  [[nodiscard]] BROOD_HD std::array<double, 2> fitness(std::span<const double> x) const {
    double sum = 0;
    for (const double value : x.subspan(1)) sum += value;
    const double g = 1 + 9 * sum / (size - 1);
    return {x[0], g * (1 - std::sqrt(x[0] / g))};
  }
};

}  // namespace functions

void register_test_functions(Registry& registry) {
  using namespace functions;
  registry.problem<OneMax>("onemax", "maximises the ones in a bit string");
  registry.problem<Sphere>("sphere", "minimises a sum of squares");
  registry.problem<Rastrigin>("rastrigin", "minimises a bowl with many dents");
  registry.problem<Rosenbrock>("rosenbrock", "minimises along a curved valley");
  registry.problem<Zdt1>("zdt1", "minimises two objectives with a convex Pareto front");
}

}  // namespace brood::detail
