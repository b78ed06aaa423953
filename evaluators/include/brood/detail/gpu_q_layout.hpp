// Where a block keeps a learner's arrays while it trains.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <brood/detail/q_networks.hpp>

namespace brood::detail {

/// Values and deltas have a row for each neuron and a column for each sample. Products read whole
/// tiles, so rows are padded with zeros, and there is room behind the weights.
struct GpuQLayout {
  struct Layer {
    int inputs = 0;
    int outputs = 0;
    Activation activation = Activation::identity;
    int stride = 0;
    int weights_at = 0;
    int values_at = 0;
    int deltas_at = 0;
  };
  /// Earlier arrays get shared memory first.
  enum Array : std::uint8_t {
    kDeltas,
    kValues,
    kInputs,
    kOnline,
    kTarget,
    kGradient,
    kFirst,
    kSecond,
    kActing,
    kArrays
  };
  struct Place {
    bool shared = false;
    std::size_t at = 0;
  };
  /// The acting pass has one sample, in the narrowest tile.
  static constexpr int kActingColumns = 8;

  std::array<Layer, QShape::kMaxLayers> layers{};
  std::array<Place, kArrays> places{};
  int count = 0;
  int batch = 0;
  /// The batch, padded.
  int columns = 0;
  int input_stride = 0;
  int value_stride = 0;
  int delta_stride = 0;
  /// The floats of a network's matrices, a multiple of 4.
  int weights = 0;
  std::size_t shared_floats = 0;
  std::size_t global_floats = 0;

  GpuQLayout() = default;
  /// `room` is in floats of shared memory.
  constexpr GpuQLayout(const QShape& shape, bool has_acting, std::size_t room)
      : count(shape.count),
        batch(shape.batch),
        columns(padded(shape.batch, 8)),
        input_stride(skewed(kActingColumns + 2 * columns)),
        value_stride(skewed(kActingColumns + 3 * columns)),
        delta_stride(skewed(columns)) {
    int values = 0;
    int deltas = 0;
    int reach = 0;
    for (int i = 0; i < count; ++i) {
      const QShape::Layer& layer = shape.layers[i];
      const int stride = skewed(layer.outputs);
      layers[i] = {layer.inputs, layer.outputs, layer.activation, stride, weights, values, deltas};
      reach = std::max(reach, weights + padded(layer.inputs + 1, 16) * stride + 16);
      weights += padded((layer.inputs + 1) * stride, 4);
      values += padded(layer.outputs + 1, 8) * value_stride;
      deltas += padded(layer.outputs, 16) * delta_stride;
    }
    const int inputs = padded(layers[0].inputs + 1, 8) * input_stride;
    const std::array sizes{
        deltas, values, inputs, reach, reach, weights, weights, weights, has_acting ? reach : 0};
    for (std::size_t i = 0; i < kArrays; ++i) {
      const auto size = static_cast<std::size_t>(padded(sizes[i], 32));
      const bool fits = shared_floats + size <= room;
      std::size_t& used = fits ? shared_floats : global_floats;
      places[i] = {fits, used};
      used += size;
    }
  }

  [[nodiscard]] constexpr int column_of(Pass pass) const {
    return pass == Pass::acting ? 0 : kActingColumns + (static_cast<int>(pass) - 1) * columns;
  }

  static constexpr int padded(int size, int unit) { return ceil_div(size, unit) * unit; }
  /// With an odd multiple of 8, a tile's rows fall in different banks.
  static constexpr int skewed(int size) { return size % 16 == 0 ? size + 8 : size; }
};

}  // namespace brood::detail
