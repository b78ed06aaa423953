// Genomes that are the weights and thresholds of a neural network. parse_network(), in
// <brood/evaluators/neural.hpp>, makes the space.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include <brood/portable.hpp>
#include <brood/vectors.hpp>

namespace brood {

/// What a neuron does with its weighted sum less its threshold. Above 0, `step` and `sign` give 1;
/// otherwise 0 and -1. Their layers hold a bit for each neuron, and the others a float.
enum class Activation : std::uint8_t { identity, step, sign, sigmoid, bipolar_sigmoid, tanh, relu };

/// A byte k stands for k / 32, a bit for 0 or 1, and a sign for -1 or 1.
enum class Weights : std::uint8_t { real, byte, bit, sign };

/// Where a genome holds a weight from each of `inputs` to each of `neurons`. A word holds one
/// neuron's weights from neighbouring inputs, lowest first, and the next word the next neuron's.
/// Bits past the last input are 0.
struct WeightMatrix {
  static constexpr float kByteUnit = 1 / 32.F;

  std::uint32_t start = 0;
  std::uint32_t inputs = 0;
  std::uint32_t neurons = 0;
  Weights weights = Weights::real;

  /// The bits of one weight.
  [[nodiscard]] constexpr std::uint32_t bits() const {
    if (weights == Weights::real) return 32;
    return weights == Weights::byte ? 8 : 1;
  }
  [[nodiscard]] constexpr std::uint32_t per_word() const { return 32 / bits(); }
  [[nodiscard]] constexpr std::size_t words() const {
    return std::size_t{(inputs + per_word() - 1) / per_word()} * neurons;
  }

  [[nodiscard]] BROOD_HD float get(std::span<const std::uint32_t> genome, std::uint32_t input,
                                   std::uint32_t neuron) const {
    const std::uint32_t held = genome[word_of(input, neuron)] >> shift_of(input);
    if (weights == Weights::real) return detail::bit_cast<float>(held);
    if (weights == Weights::byte) return static_cast<std::int8_t>(held) * kByteUnit;
    if (held % 2 == 1) return 1;
    return weights == Weights::bit ? 0 : -1;
  }

  /// Stores the nearest weight that the type has. A team's members must not write to one word.
  BROOD_HD void set(std::span<std::uint32_t> genome, std::uint32_t input, std::uint32_t neuron,
                    float value) const {
    auto held = detail::bit_cast<std::uint32_t>(value);
    if (weights == Weights::byte) {
      const float units = std::fmin(std::fmax(value / kByteUnit, -127.F), 127.F);
      held = static_cast<std::uint8_t>(static_cast<int>(std::round(units)));
    } else if (weights != Weights::real) {
      held = value > (weights == Weights::bit ? 0.5F : 0) ? 1 : 0;
    }
    std::uint32_t& word = genome[word_of(input, neuron)];
    word = (word & ~mask_of(input)) | held << shift_of(input);
  }

  [[nodiscard]] constexpr std::uint32_t word_of(std::uint32_t input, std::uint32_t neuron) const {
    return start + input * bits() / 32 * neurons + neuron;
  }
  /// The bits of that word that hold the weight.
  [[nodiscard]] constexpr std::uint32_t mask_of(std::uint32_t input) const {
    return ~0U >> (32 - bits()) << shift_of(input);
  }

 private:
  [[nodiscard]] constexpr std::uint32_t shift_of(std::uint32_t input) const {
    return input * bits() % 32;
  }
};

/// Networks of one shape.
struct Networks {
  using Gene = std::uint32_t;
  static constexpr std::string_view kName = "networks";
  static constexpr std::uint32_t kMaxLayers = 32;
  static constexpr std::uint32_t kMaxLinks = 64;
  /// Up to here a float holds every sum of byte weights exactly.
  static constexpr std::uint32_t kMaxWidth = 65'536;
  static constexpr std::uint32_t kMaxWeights = 1U << 30U;

  struct Layer {
    std::uint32_t width = 0;
    Activation activation = Activation::identity;
    /// A float for each neuron, as the weights from one input. The input layer has none.
    WeightMatrix thresholds;

    [[nodiscard]] constexpr bool packed() const {
      return activation == Activation::step || activation == Activation::sign;
    }
  };
  /// Joins every neuron of one layer to every neuron of another.
  struct Link {
    std::uint8_t from = 0;
    std::uint8_t to = 0;
    /// Whether it reads the previous step, before which every bit and float is 0.
    bool recurrent = false;
    WeightMatrix matrix;
  };

  /// In the order in which they are computed, from the input layer on.
  std::array<Layer, kMaxLayers> all_layers{};
  std::array<Link, kMaxLinks> all_links{};
  std::uint32_t layer_count = 0;
  std::uint32_t link_count = 0;
  std::uint32_t output_layer = 0;
  std::uint32_t words = 0;
  /// How far from 0 operators may take a float or byte weight.
  float limit = 8;

  [[nodiscard]] constexpr std::size_t genes() const { return words; }
  [[nodiscard]] constexpr std::span<const Layer> layers() const {
    return {all_layers.data(), layer_count};
  }
  [[nodiscard]] constexpr std::span<const Link> links() const {
    return {all_links.data(), link_count};
  }
  [[nodiscard]] constexpr std::uint32_t inputs() const { return all_layers[0].width; }
  [[nodiscard]] constexpr std::uint32_t outputs() const { return all_layers[output_layer].width; }
  [[nodiscard]] bool recurrent() const;

  /// The same for a threshold, which has further to reach where bits and signs are added up.
  [[nodiscard]] constexpr float threshold_limit(std::uint32_t layer) const {
    float reach = limit;
    for (const Link& link : links()) {
      if (link.to == layer && link.matrix.bits() == 1)
        reach += static_cast<float>(link.matrix.inputs);
    }
    return reach;
  }

  /// If every weight is a float, a genome is also one of these.
  [[nodiscard]] std::optional<Floats> alias() const;

  void check() const;
  void check(std::span<const Gene> genome) const;
};

}  // namespace brood
