// The network that evolution starts from. Cross-validation chooses its weight decay, and gives the
// temperature at which its probabilities hold on rows that it has not seen.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "descent.hpp"

namespace brood::detail {

struct PretrainingPlan {
  std::uint32_t steps;
  std::optional<float> decay;
  Streams streams;
};

struct Pretrained {
  std::vector<std::uint32_t> genome;
  ClassLoss loss;
  /// What the logits are to be multiplied by: one over the temperature.
  float calibration = 1;
};

std::uint32_t usual_descent_steps(std::size_t rows);

/// If it is stopped, it gives what it has.
Pretrained pretrained(Context& context, const Networks& space, ScaledExamples examples,
                      const PretrainingPlan& plan, const ShouldStop& stop);

}  // namespace brood::detail
