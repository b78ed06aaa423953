// What both devices' Q-networks share. A device's class holds one learner's networks while it
// trains. It has set_input(), q() and set_delta(), and forward(), backward(), descend() and
// refresh().
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <brood/networks.hpp>

namespace brood::detail {

/// A chain of float layers, and the size of its batches.
struct QShape {
  static constexpr int kMaxLayers = 6;

  struct Layer {
    int inputs = 0;
    int outputs = 0;
    /// Identity for the last, and relu or tanh for the others.
    Activation activation = Activation::identity;
    /// In a genome.
    int weights_at = 0;
    int thresholds_at = 0;
  };

  std::array<Layer, kMaxLayers> layers{};
  int count = 0;
  int batch = 0;

  /// Throws InputError unless `space` is such a chain.
  static QShape of(const Networks& space, int batch);
};

/// One learner's arrays. Each has the layout of a genome.
struct QWeights {
  float* online;
  float* target;
  /// Null if the online network acts.
  float* acting;
  float* first_moment;
  float* second_moment;
};

/// The networks that run in a step, each on its own inputs.
enum class Pass : std::uint8_t {
  /// The acting network, on the current observation.
  acting,
  /// The online network, on each sample's first state.
  online,
  /// The target network, on each sample's last state.
  target,
  /// The online network on those last states, for Double DQN.
  choice,
};

/// The passes from `first` to `last`, both included.
struct Passes {
  Pass first;
  Pass last;
};

/// While it trains, a layer is a matrix with a row for each input and a last one for the
/// thresholds, whose input is always -1. Calls `visit(place in a genome, place in that matrix)`
/// for every `step`th weight from `first` on.
template <class Visit>
BROOD_HD void for_each_q_weight(const QShape::Layer& layer, int stride, int first, int step,
                                Visit visit) {
  for (int i = first; i < (layer.inputs + 1) * layer.outputs; i += step) {
    const int row = i / layer.outputs;
    const int column = i % layer.outputs;
    visit(row < layer.inputs ? layer.weights_at + i : layer.thresholds_at + column,
          row * stride + column);
  }
}

/// The derivative of a hidden neuron's activation, from its value.
BROOD_HD inline float derivative_at(Activation activation, float value) {
  if (activation == Activation::tanh) return 1 - value * value;
  return value > 0 ? 1 : 0;
}

/// One step of Adam (Kingma and Ba, 2015), on a gradient whose norm is clipped.
struct AdamStep {
  static constexpr float kFirstRate = 0.1F;
  static constexpr float kSecondRate = 0.001F;
  static constexpr float kEpsilon = 1e-8F;

  float learning_rate;
  /// The bias correction 1 - beta^t, for each moment.
  float first_share;
  float second_share;
  /// 0 for no clipping.
  float largest_norm;

  /// What changes one weight, given the sum of the gradient's squares.
  [[nodiscard]] BROOD_HD auto rule(float squares) const {
#ifdef __CUDA_ARCH__
    // Every warp works this out, at each update.
    const float scale = largest_norm > 0 ? fminf(largest_norm * rsqrtf(squares), 1) : 1;
    const float root = second_share * rsqrtf(second_share);
    const float pace = __fdividef(learning_rate * root, first_share);
#else
    const float norm = std::sqrt(squares);
    const float scale = largest_norm > 0 && norm > largest_norm ? largest_norm / norm : 1;
    const float root = std::sqrt(second_share);
    const float pace = learning_rate * root / first_share;
#endif
    const float floor = kEpsilon * root;
    return [=](float gradient, float& first, float& second, float& weight) {
      gradient *= scale;
#ifdef __CUDA_ARCH__
      first = fmaf(kFirstRate, gradient - first, first);
      second = fmaf(kSecondRate, fmaf(gradient, gradient, -second), second);
      float factor = 0;
      asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(factor) : "f"(second));
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(factor) : "f"(factor + floor));
      weight = fmaf(-pace * first, factor, weight);
#else
      // A dead neuron's moments would decay into subnormal numbers, on which a CPU crawls.
      const auto flushed = [](float moment) { return std::fabs(moment) < 1e-30F ? 0 : moment; };
      first = flushed(first + kFirstRate * (gradient - first));
      second = flushed(second + kSecondRate * (gradient * gradient - second));
      weight -= pace * first / (std::sqrt(second) + floor);
#endif
    };
  }
};

}  // namespace brood::detail
