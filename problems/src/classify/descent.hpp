// Adam on a classifier's cross-entropy, on the host. Bits, signs and bytes are rounded from floats
// that the descent moves, with straight-through gradients as in BinaryConnect.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/networks.hpp>
#include <brood/problem.hpp>

#include "trainer.hpp"

namespace brood::detail {

struct ScaledExamples {
  Rows<const float> inputs;
  std::span<const std::uint32_t> classes;
};

class Descent {
 public:
  static constexpr std::uint32_t kBatch = 64;

  /// From random weights. `space`, which has no recurrent link, and `examples` must outlive it.
  Descent(const Networks& space, ScaledExamples examples, float decay, Rng rng);

  /// On batches of those rows. Returns false if it was stopped first.
  bool train(std::vector<std::uint32_t> rows, std::uint32_t steps, const ShouldStop& stop);

  /// The outputs for each of those rows, times the sharpness.
  std::vector<float> logits(std::span<const std::uint32_t> rows);
  [[nodiscard]] std::vector<std::uint32_t> genome() const;
  [[nodiscard]] ClassLoss loss() const;

 private:
  /// Numbers that Adam moves.
  struct Parameters {
    explicit Parameters(std::size_t count = 0)
        : values(count), gradients(count), means(count), squares(count) {}
    void step(float rate, float limit);

    std::vector<float> values;
    std::vector<float> gradients;
    std::vector<float> means;
    std::vector<float> squares;
  };
  /// Each array has a row for each example of the batch.
  struct Layer {
    Parameters thresholds;
    /// How far its sums spread where weights of one bit cannot be small; otherwise 1.
    float reach = 1;
    std::vector<float> sums;
    std::vector<float> values;
    std::vector<float> gradients;
  };
  /// Each array has a row for each input.
  struct Link {
    Parameters weights;
    std::vector<float> rounded;
  };

  void round_weights();
  void forward(std::span<const std::uint32_t> batch);
  void start_gradients(std::span<const std::uint32_t> batch);
  void backward(std::size_t count);
  void step(float rate);

  const Networks* space_;
  ScaledExamples examples_;
  float decay_;
  Rng rng_;
  std::vector<Layer> layers_;
  std::vector<Link> links_;
  /// The logarithm of the sharpness, which moves only if the outputs have no scale of their own.
  Parameters sharpness_{1};
  bool learns_sharpness_ = false;
  std::vector<float> transposed_;
};

}  // namespace brood::detail
