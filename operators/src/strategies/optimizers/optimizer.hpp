// Optimisers run on the host, and minimise over a cube. OptimizerStrategy makes a strategy of one.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <valarray>
#include <vector>

#include <brood/rng.hpp>

#include "serializer.hpp"

namespace brood::detail {

using Vector = std::valarray<double>;

inline std::span<double> span_of(Vector& v) { return {std::begin(v), v.size()}; }
inline std::span<const double> span_of(const Vector& v) { return {std::begin(v), v.size()}; }
inline double dot(const Vector& a, const Vector& b) { return (a * b).sum(); }

inline std::size_t any_below(Rng& rng, std::size_t count) {
  return rng.below(static_cast<std::uint32_t>(count));
}

/// The cube, whose edges have length 1. It is not moved to the origin, since that would cost an
/// optimum near 0 its digits.
struct Domain {
  Vector lower;
  /// How many values each coordinate has, on stretches of equal length; 0 if it is continuous.
  Vector levels;
  /// Whether those have no order.
  std::vector<bool> categorical;
  /// Inequalities. An equality is two.
  std::size_t constraints = 0;
  bool noisy = false;

  [[nodiscard]] std::size_t size() const { return lower.size(); }
  [[nodiscard]] bool is_continuous() const { return levels.max() == 0; }
  /// The nearest point of the cube that lies in the middle of a level.
  [[nodiscard]] double snapped(std::size_t i, double x) const;
  [[nodiscard]] Vector snapped(Vector x) const;
  /// From the middle `share` of each edge.
  [[nodiscard]] Vector random_point(Rng& rng, double share = 1) const;
};

/// An evaluated point.
struct Trial {
  Vector x;
  double cost = 0;
  Vector constraints{};
  /// Infinite for a NaN fitness alone.
  double violation = 0;

  /// By Deb's rules.
  [[nodiscard]] bool beats(const Trial& other) const {
    return std::tie(violation, cost) < std::tie(other.violation, other.cost);
  }
  /// Whether a model can use its values.
  [[nodiscard]] bool is_finite() const;
};

void serialize(const Serializer& state, std::string_view name, const Domain& domain,
               std::vector<Trial>& trials);
void serialize(const Serializer& state, std::string_view name, const Domain& domain,
               std::optional<Trial>& trial);

/// The places of `count` items, ordered by `before`. Equal ones keep their order.
std::vector<std::size_t> sorted_places(std::size_t count,
                                       const std::function<bool(std::size_t, std::size_t)>& before);
std::vector<Trial> best_first(std::span<const Trial> trials);
/// The value that a `share` of them are below.
double quantile_of(std::vector<double> values, double share);

class Optimizer {
 public:
  Optimizer() = default;
  Optimizer(const Optimizer&) = delete;
  Optimizer& operator=(const Optimizer&) = delete;
  virtual ~Optimizer() = default;

  /// Before the first ask(): points that are known, best first.
  virtual void start_from(std::span<const Trial> trials) = 0;
  /// At least one point.
  virtual std::vector<Vector> ask(Rng& rng) = 0;
  /// The points of the earliest ask() that has not been answered.
  virtual void tell(std::span<const Trial> trials, Rng& rng) = 0;
  /// How many calls of ask() may wait for their answer. If more than one, each gives one point.
  [[nodiscard]] virtual std::size_t window() const { return 1; }
  [[nodiscard]] virtual bool converged() const { return false; }
  virtual void serialize(const Serializer& state) = 0;
};

}  // namespace brood::detail
