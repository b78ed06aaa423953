// The search runs in floats. A column that a float cannot hold well is shifted and scaled for it.
#pragma once

#include <cstdint>
#include <vector>

#include <brood/archive.hpp>
#include <brood/internal/formula.hpp>

#include "samples.hpp"

namespace brood::detail {

class Standardization {
 public:
  /// A column's value is `origin + scale * x`, where the search sees x. Both are round numbers.
  struct Axis {
    static constexpr std::uint64_t kNone = ~std::uint64_t{0};

    double origin = 0;
    double scale = 1;
    /// An earlier input that is added too. A float would hold two that nearly agree as one.
    std::uint64_t base = kNone;

    bool operator==(const Axis&) const = default;
  };

  Standardization() = default;
  explicit Standardization(const Samples& training);

  /// The rows as the search sees them.
  [[nodiscard]] std::vector<float> table(const Samples& samples) const;
  /// A formula of the search's, for the user's inputs. Its value is still the search's.
  [[nodiscard]] Formula with_user_inputs(const Formula& formula) const;
  /// A formula for the search's target, as one for the user's.
  [[nodiscard]] Formula with_user_target(Formula formula) const;
  /// The reverse of both.
  [[nodiscard]] Formula for_search(const Formula& formula) const;

  [[nodiscard]] double target_scale() const { return axes_.back().scale; }
  /// What a loss of the search's is multiplied by to be the user's, as far as a double allows.
  [[nodiscard]] double loss_factor(RealLoss loss) const;
  /// The mean squared error that the search's floats may show for a formula that has none, in the
  /// units of `samples`.
  [[nodiscard]] double float_error(const Samples& samples) const;
  /// Those of the inputs, which fitting must leave alone.
  [[nodiscard]] std::vector<double> origins() const;

  void save(Archive& archive) const;
  void load(const Archive& archive);

  bool operator==(const Standardization&) const = default;

 private:
  /// The inputs', and then the target's.
  std::vector<Axis> axes_;
};

}  // namespace brood::detail
