#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <brood/networks.hpp>
#include <brood/population.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

class CaseScorer;

/// The mean cross-entropy of the outputs times `sharpness`, plus `decay` times half of the squares
/// of the float and byte weights.
struct ClassLoss {
  float sharpness = 1;
  float decay = 0;
};

/// Holds the training examples on the device, and scores networks on them.
class Trainer {
 public:
  /// With more examples than `sample`, each generation draws that many.
  Trainer(Context& context, const Networks& space, std::span<const float> inputs,
          std::span<const std::uint32_t> classes, std::size_t sample);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer();

  [[nodiscard]] bool samples() const { return sample_classes_.size() > 0; }

  /// Fitness is e to the minus loss: without decay, the geometric mean of the probability that a
  /// softmax of the outputs gives the right class.
  void score(Population& networks, Step step, const ClassLoss& loss);

 private:
  std::unique_ptr<CaseScorer> scorer_;
  Buffer<float> inputs_;
  Buffer<std::uint32_t> classes_;
  Buffer<float> sample_inputs_;
  Buffer<std::uint32_t> sample_classes_;
};

}  // namespace brood::detail
