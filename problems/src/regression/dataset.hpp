#pragma once

#include <cstdint>

#include <brood/evaluators/real.hpp>
#include <brood/rng.hpp>

#include "standardization.hpp"

namespace brood::detail {

/// The training rows as the search sees them: in floats, on the device.
class Dataset {
 public:
  Dataset() = default;
  Dataset(Context& context, const Samples& training, const Standardization& standardization,
          RealLoss loss);

  [[nodiscard]] std::uint32_t rows() const { return table_.cases().rows; }
  /// At most `count` rows, from a random tile on.
  [[nodiscard]] RealCases window(std::uint32_t count, Rng rng) const;
  /// As the standardization's.
  [[nodiscard]] double loss_factor() const { return loss_factor_; }
  /// The likely_range() of each input, and the width of the values that a formula should keep to.
  [[nodiscard]] std::span<const Interval<float>> box() const { return box_.span(); }
  [[nodiscard]] double usual_width() const { return usual_width_; }

 private:
  RealTable table_;
  double loss_factor_ = 1;
  Buffer<Interval<float>> box_;
  double usual_width_ = 1;
};

}  // namespace brood::detail
