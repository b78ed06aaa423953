#pragma once

#include <optional>
#include <span>

#include "optimizer.hpp"

namespace brood::detail {

/// Turns a cost and its constraints into one smooth value, whose optimum moves to the constrained
/// one as its coefficients adapt (Dufossé and Hansen, 2021).
class AugmentedLagrangian {
 public:
  explicit AugmentedLagrangian(const Domain& domain);

  /// Infinite for a trial without finite values.
  [[nodiscard]] double operator()(const Trial& trial) const;
  /// Before a generation's `samples` are ranked. `centre` is the mean that they were drawn around.
  void adapt(const Trial& centre, std::span<const Trial> samples);
  void serialize(const Serializer& state);

 private:
  const Domain* domain_;
  Vector multipliers_;
  /// 0 until a generation has shown the constraint's scale.
  Vector penalties_;
  std::optional<Trial> earlier_;
};

}  // namespace brood::detail
