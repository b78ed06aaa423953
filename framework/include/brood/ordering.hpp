// What makes one individual better than another.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <brood/error.hpp>
#include <brood/portable.hpp>

namespace brood {

enum class Direction : std::uint8_t { maximize, minimize };

/// The merit of an individual whose fitness is NaN, and of no other.
inline constexpr double kNoMerit = -std::numeric_limits<double>::infinity();

/// A value as selection sees it: larger is better, and NaN is last.
BROOD_HD constexpr double merit_of(double fitness, Direction direction) {
  if (fitness != fitness) return kNoMerit;
  const double merit = direction == Direction::maximize ? fitness : -fitness;
  // Adding zero turns -0 into +0, so that equal merits have equal bits.
  return merit == kNoMerit ? std::numeric_limits<double>::lowest() : merit + 0.0;
}

/// What a feasible individual meets. An inequality holds where its value is at most 0, and an
/// equality where its value is within `tolerance` of 0.
struct Constraints {
  std::uint32_t inequalities = 0;
  std::uint32_t equalities = 0;
  double tolerance = 1e-4;

  [[nodiscard]] BROOD_HD constexpr std::uint32_t count() const { return inequalities + equalities; }
};

/// Turns an individual's fitness into merits, which the loop and every strategy compare. The
/// fitness has a value for each objective and then for each inequality and equality.
class Ordering {
 public:
  static constexpr std::size_t kMaxObjectives = 64;
  static constexpr std::uint32_t kMaxConstraints = 10'000;

  /// One objective, to maximise.
  constexpr Ordering() = default;
  explicit Ordering(std::span<const Direction> directions, Constraints constraints = {})
      : objectives_(static_cast<std::uint32_t>(directions.size())), constraints_(constraints) {
    detail::require(
        constraints.tolerance >= 0 && constraints.inequalities <= kMaxConstraints &&
            constraints.equalities <= kMaxConstraints,
        "a search takes up to 10,000 constraints of each kind, and a tolerance of at least 0");
    detail::require(!directions.empty() && directions.size() <= kMaxObjectives,
                    "a search needs from 1 to 64 objectives");
    for (std::size_t k = 0; k < directions.size(); ++k)
      minimized_ |= (directions[k] == Direction::minimize ? std::uint64_t{1} : 0) << k;
  }

  [[nodiscard]] BROOD_HD std::uint32_t objectives() const { return objectives_; }
  [[nodiscard]] BROOD_HD const Constraints& constraints() const { return constraints_; }
  [[nodiscard]] BROOD_HD bool constrained() const { return constraints_.count() > 0; }
  /// The values in an individual's fitness.
  [[nodiscard]] BROOD_HD std::uint32_t width() const { return objectives_ + constraints_.count(); }
  [[nodiscard]] BROOD_HD Direction direction(std::size_t objective = 0) const {
    return (minimized_ >> objective & 1U) != 0 ? Direction::minimize : Direction::maximize;
  }
  /// Ranks by the opposite of each objective.
  [[nodiscard]] Ordering reversed() const {
    Ordering other = *this;
    other.minimized_ = ~minimized_;
    return other;
  }

  /// The sum of what each constraint is missed by: 0 if it is feasible.
  [[nodiscard]] BROOD_HD double violation(std::span<const double> fitness) const {
    double sum = 0;
    for (std::uint32_t k = 0; k < constraints_.count(); ++k) {
      const double value = fitness[objectives_ + k];
      const double excess =
          k < constraints_.inequalities ? value : std::abs(value) - constraints_.tolerance;
      if (!(excess <= 0)) sum += excess;
    }
    return sum;
  }

  /// The merit in one objective, less a `penalty`. By Deb's rules, an infeasible individual is
  /// below every feasible one, and its violation alone decides how far.
  [[nodiscard]] BROOD_HD double merit(std::span<const double> fitness, std::size_t objective = 0,
                                      double penalty = 0) const {
    for (const double value : fitness) {
      if (value != value) return kNoMerit;
    }
    if (const double excess = violation(fitness); excess > 0) return infeasible(excess);
    const bool minimized = direction(objective) == Direction::minimize;
    return feasible(fitness[objective] + (minimized ? penalty : -penalty), objective);
  }
  /// The merit of a feasible individual with that value.
  [[nodiscard]] BROOD_HD double feasible(double value, std::size_t objective = 0) const {
    const double merit = merit_of(value, direction(objective));
    return constrained() && merit < kMinFeasible ? kMinFeasible : merit;
  }
  [[nodiscard]] BROOD_HD bool is_feasible(double merit) const {
    return merit != kNoMerit && (!constrained() || merit >= kMinFeasible);
  }

 private:
  static constexpr double kMinFeasible = -0x1p1023;

  /// The doubles below kMinFeasible have room for a violation's first 52 bits.
  BROOD_HD static double infeasible(double violation) {
    return detail::bit_cast<double>(detail::bit_cast<std::uint64_t>(+kMinFeasible) + 1 +
                                    (detail::bit_cast<std::uint64_t>(violation) >> 11U));
  }

  std::uint64_t minimized_ = 0;
  std::uint32_t objectives_ = 1;
  Constraints constraints_{};
};

/// How good an individual is: by its merit in the first objective, and then by the smaller size.
struct Quality {
  double merit = kNoMerit;
  std::uint32_t size = 0;

  [[nodiscard]] BROOD_HD bool beats(const Quality& other) const {
    return merit > other.merit || (merit == other.merit && size < other.size);
  }
};

}  // namespace brood
