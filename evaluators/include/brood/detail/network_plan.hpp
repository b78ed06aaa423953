// A network as kernels want it: flat, with a place for every value.
#pragma once

#include <array>
#include <cstdint>

#include <brood/networks.hpp>

namespace brood::detail {

/// The cases or episodes of a tile. They are interleaved word by word.
inline constexpr std::uint32_t kTileLanes = 32;

/// What a layer holds for each neuron.
enum class Values : std::uint8_t { real, bit, sign };

struct NetworkPlan {
  /// What fits the shared memory that every GPU gives a block.
  static constexpr std::uint32_t kMaxValueWords = 12'000;

  struct Source {
    std::uint32_t weights_at;
    std::uint32_t values_at;
    std::uint32_t inputs;
    Weights weights;
    Values values;
  };
  struct Stage {
    std::uint32_t width;
    std::uint32_t thresholds_at;
    std::uint32_t values_at;
    /// Where its values are kept for the next step; 0 if nothing reads them then.
    std::uint32_t previous_at;
    std::uint8_t first_source;
    std::uint8_t end_source;
    Activation activation;
    Values values;

    [[nodiscard]] constexpr std::uint32_t words() const {
      return values == Values::real ? width : (width + 31) / 32;
    }
  };

  NetworkPlan() = default;
  /// Throws InputError if the network has too many neurons.
  explicit NetworkPlan(const Networks& space);

  /// A stage for each layer. The input layer's values come first.
  std::array<Stage, Networks::kMaxLayers> stages{};
  std::array<Source, Networks::kMaxLinks> sources{};
  std::uint32_t stage_count = 0;
  std::uint32_t output_stage = 0;
  std::uint32_t genes = 0;
  /// Values of the previous step lie from `memory_at` to the end.
  std::uint32_t memory_at = 0;
  std::uint32_t value_words = 0;
  /// The most neurons in a layer after the input.
  std::uint32_t widest = 0;

  [[nodiscard]] constexpr const Stage& input() const { return stages[0]; }
  [[nodiscard]] constexpr const Stage& output() const { return stages[output_stage]; }
  /// Whether each layer reads only the one before, all in floats, from the plain inputs on.
  [[nodiscard]] constexpr bool is_float_chain() const {
    for (std::uint32_t i = 1; i < stage_count; ++i) {
      if (stages[i].end_source != i || stages[i].values != Values::real ||
          sources[i - 1].weights != Weights::real ||
          sources[i - 1].values_at != stages[i - 1].values_at)
        return false;
    }
    return output_stage + 1 == stage_count && input().activation == Activation::identity;
  }
};

}  // namespace brood::detail
