// A block trains a learner. Its warps share out the tiles of each layer's products, with a barrier
// after each layer. The arrays are in shared memory as far as they fit, and otherwise in a
// workspace.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include <brood/detail/gpu_adam.cuh>
#include <brood/detail/gpu_q_layout.hpp>
#include <brood/detail/neurons.hpp>
#include <brood/detail/warp_product.cuh>

namespace brood::detail {

inline constexpr int kLearnerThreads = 512;
inline constexpr int kLearnerWarps = kLearnerThreads / kWarpThreads;

struct GpuQMemory {
  float* shared;
  float* global;
  /// Each warp's sum of squared gradients, in shared memory.
  float* squares;
};

/// Has the functions of CpuQNetworks. All threads call forward() and what follows it, and each ends
/// with a barrier. `Layout` is a pointer to a GpuQLayout, or an empty type that acts as one to a
/// constant. The compiler then folds away the sizes and the loops.
template <class Layout>
class GpuQNetworks {
 public:
  __device__ GpuQNetworks(Layout layout, GpuQMemory memory, bool has_acting, bool tf32)
      : layout_(layout), memory_(memory), has_acting_(has_acting), tf32_(tf32) {}

  [[nodiscard]] __device__ int batch() const { return layout_->batch; }

  __device__ __forceinline__ void load(const QShape& shape, const QWeights& weights) {
    __syncthreads();
    for (std::size_t i = rank(); i < layout_->shared_floats; i += kLearnerThreads)
      memory_.shared[i] = 0;
    for (std::size_t i = rank(); i < layout_->global_floats; i += kLearnerThreads)
      memory_.global[i] = 0;
    __syncthreads();
    pair_with(shape, weights, [](float stored, float& held) { held = stored; });
    for_each_layer([&](int index) {
      const MatrixView inputs = inputs_of(index);
      for (int i = rank(); i < inputs.stride; i += kLearnerThreads)
        *inputs.at(layout_->layers[index].inputs, i) = -1;
    });
    __syncthreads();
    adam_.open(adam_arrays());
  }
  __device__ __forceinline__ void store(const QShape& shape, const QWeights& weights) const {
    adam_.close(adam_arrays());
    __syncthreads();
    pair_with(shape, weights, [](float& stored, float held) { stored = held; });
  }

  __device__ float& input(Pass pass, int sample, int index) const {
    return *inputs_of(0).at(index, layout_->column_of(pass) + sample);
  }
  __device__ float q(Pass pass, int sample, int action) const {
    return *inputs_of(layout_->count).at(action, layout_->column_of(pass) + sample);
  }
  __device__ float& delta(int sample, int action) const {
    return *deltas_of(layout_->count - 1).at(action, sample);
  }

  __device__ __forceinline__ void forward(Passes passes) const {
    const int count = static_cast<int>(passes.last) - static_cast<int>(passes.first) + 1;
    for_each_layer([&](int index) {
      const GpuQLayout::Layer& layer = layout_->layers[index];
      const int tiles = ceil_div(layer.outputs, kTileRows);
      // A layer with many inputs and few neurons is bound by memory latency, so its samples are
      // split more finely to occupy more warps.
      const bool halved =
          layer.inputs >= WarpProduct::kDeep && tiles * layout_->columns <= 2 * kTileColumns;
      // A single tile would keep one warp busy for each pass.
      const bool single = tiles == 1 && layout_->columns <= kTileColumns;
      int band = single ? kTileColumns / 4 : kTileColumns;
      if (halved) band = kTileColumns / 2;
      // The acting pass takes the place of a whole batch, and leaves the other bands idle.
      const int bands = ceil_div(layout_->columns, band);
      for (int job = warp(); job < count * bands * tiles; job += kLearnerWarps) {
        const auto pass = static_cast<Pass>(static_cast<int>(passes.last) - job / tiles / bands);
        const int column = job / tiles % bands * band;
        const int end = pass == Pass::acting ? GpuQLayout::kActingColumns : layout_->columns;
        if (column < end)
          forward_tile(index, pass, job % tiles * kTileRows, column, min(end - column, band));
      }
      __syncthreads();
    });
  }

  /// Each layer's deltas depend on those of the next, but nothing depends on its weight gradient.
  /// So that is computed a round later, by warps that would be idle. All threads call
  /// `meanwhile()`, during a long round in which the last warps have little to do.
  template <class Meanwhile>
  __device__ __forceinline__ void backward(Meanwhile meanwhile) const {
    float squares = 0;
    for_each_layer([&](int from_last) {
      const int index = layout_->count - 1 - from_last;
      const int own_jobs = index == 0 ? gradient_jobs(0) : delta_jobs(index);
      const int later_jobs = from_last == 0 ? 0 : gradient_jobs(index + 1);
      for (int job = warp(); job < own_jobs + later_jobs; job += kLearnerWarps) {
        if (job >= own_jobs) {
          gradient_tile(index + 1, job - own_jobs, squares);
        } else if (index == 0) {
          gradient_tile(0, job, squares);
        } else {
          delta_tile(index, job);
        }
      }
      if (index == min(layout_->count - 1, 1)) meanwhile();
      if (index == 0) publish(squares);
      __syncthreads();
    });
  }

  __device__ __forceinline__ void descend(const AdamStep& step) {
    float squares = 0;
    for (int i = 0; i < kLearnerWarps && step.largest_norm > 0; ++i) squares += memory_.squares[i];
    adam_.step(adam_arrays(), step.rule(squares));
    __syncthreads();
  }

  __device__ __forceinline__ void refresh(Pass pass) const {
    FourFloats* to = pass == Pass::target ? fours(GpuQLayout::kTarget) : fours(GpuQLayout::kActing);
    for (int i = rank(); i < layout_->weights / 4; i += kLearnerThreads)
      to[i] = fours(GpuQLayout::kOnline)[i];
    __syncthreads();
  }

 private:
  struct MatrixView {
    float* first;
    int stride;

    [[nodiscard]] __device__ float* at(int row, int column) const {
      return first + (row * stride + column);
    }
    [[nodiscard]] __device__ float2& pair(int row, int column) const {
      return *reinterpret_cast<float2*>(at(row, column));
    }
    /// The matrix from that element on, as a factor whose sums run down a column, or along a row.
    [[nodiscard]] __device__ Factor columns(int row, int column) const {
      return {at(row, column), 1, stride};
    }
    [[nodiscard]] __device__ Factor rows(int row, int column) const {
      return {at(row, column), stride, 1};
    }
  };

  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  /// The warp's number. The shuffle tells the compiler that it is warp-uniform.
  __device__ static int warp() {
    return __shfl_sync(~0U, rank() / static_cast<int>(kWarpThreads), 0);
  }
  __device__ void publish(float squares) const {
    for (int gap = kWarpThreads / 2; gap > 0; gap /= 2)
      squares += __shfl_xor_sync(~0U, squares, gap);
    if (threadIdx.x % kWarpThreads == 0) memory_.squares[threadIdx.x / kWarpThreads] = squares;
  }

  template <class Body>
  __device__ __forceinline__ void for_each_layer(Body body) const {
#pragma unroll
    for (int i = 0; i < layout_->count; ++i) body(i);
  }

  [[nodiscard]] __device__ AdamArrays adam_arrays() const {
    // The first warps build the next step's inputs, which takes as long as a small network's step.
    const int spared = layout_->places[GpuQLayout::kSecond].shared ? 2 * kWarpThreads : 0;
    return {.gradient = fours(GpuQLayout::kGradient),
            .first = fours(GpuQLayout::kFirst),
            .second = fours(GpuQLayout::kSecond),
            .weights = fours(GpuQLayout::kOnline),
            .count = layout_->weights / 4,
            .threads = kLearnerThreads - spared,
            .rank = rank() - spared};
  }

  __device__ float* array(GpuQLayout::Array which) const {
    const GpuQLayout::Place& place = layout_->places[which];
    return (place.shared ? memory_.shared : memory_.global) + place.at;
  }
  __device__ FourFloats* fours(GpuQLayout::Array which) const {
    return reinterpret_cast<FourFloats*>(array(which));
  }
  __device__ MatrixView matrix(float* network, int index) const {
    return {network + layout_->layers[index].weights_at, layout_->layers[index].stride};
  }
  __device__ MatrixView inputs_of(int index) const {
    if (index == 0) return {array(GpuQLayout::kInputs), layout_->input_stride};
    return {array(GpuQLayout::kValues) + layout_->layers[index - 1].values_at,
            layout_->value_stride};
  }
  __device__ MatrixView deltas_of(int index) const {
    return {array(GpuQLayout::kDeltas) + layout_->layers[index].deltas_at, layout_->delta_stride};
  }

  template <class Visit>
  __device__ __forceinline__ void pair_with(const QShape& shape, const QWeights& weights,
                                            Visit visit) const {
    for_each_layer([&](int index) {
      const GpuQLayout::Layer& layer = layout_->layers[index];
      for_each_q_weight(shape.layers[index], layer.stride, rank(), kLearnerThreads,
                        [&](int gene, int place) {
                          place += layer.weights_at;
                          visit(weights.online[gene], array(GpuQLayout::kOnline)[place]);
                          visit(weights.target[gene], array(GpuQLayout::kTarget)[place]);
                          visit(weights.first_moment[gene], array(GpuQLayout::kFirst)[place]);
                          visit(weights.second_moment[gene], array(GpuQLayout::kSecond)[place]);
                          if (has_acting_)
                            visit(weights.acting[gene], array(GpuQLayout::kActing)[place]);
                        });
    });
  }

  /// Computes a tile of activations: neurons from `neuron` on, by `samples` from `sample` on.
  __device__ __forceinline__ void forward_tile(int index, Pass pass, int neuron, int sample,
                                               int samples) const {
    const GpuQLayout::Layer& layer = layout_->layers[index];
    float* network = pass == Pass::target ? array(GpuQLayout::kTarget) : array(GpuQLayout::kOnline);
    if (pass == Pass::acting && has_acting_) network = array(GpuQLayout::kActing);
    const Pass source = index == 0 && pass == Pass::choice ? Pass::target : pass;
    const MatrixView weights = matrix(network, index);
    const WarpProduct product{weights.columns(0, neuron),
                              inputs_of(index).columns(0, layout_->column_of(source) + sample),
                              samples, GpuQLayout::padded(layer.inputs, 8)};
    // The thresholds are a term of the product only where its padding has room for them.
    const auto less_threshold = [&](int row, int /*column*/, float2& sums) {
      if (product.depth > layer.inputs) return;
      const float threshold = *weights.at(layer.inputs, neuron + row);
      sums = {sums.x - threshold, sums.y - threshold};
    };
    const auto activated = [&layer](float sum) {
      if (layer.activation == Activation::tanh) return tanh_of<Scalar>(sum);
      return layer.activation == Activation::relu ? fmaxf(sum, 0) : sum;
    };
    product.compute<false>(tf32_, less_threshold, [&](int row, int column, float2 sums) {
      if (layer.outputs % kTileRows != 0 && neuron + row >= layer.outputs) return;
      inputs_of(index + 1).pair(neuron + row, layout_->column_of(pass) + sample + column) = {
          activated(sums.x), activated(sums.y)};
    });
  }

  /// The samples in a tile of deltas: fewer, where whole tiles would leave most warps idle.
  [[nodiscard]] __device__ int delta_band(int index) const {
    const int tiles = ceil_div(layout_->layers[index].inputs, kTileRows);
    return tiles * layout_->columns <= kLearnerWarps / 4 * kTileColumns ? kTileColumns / 2
                                                                        : kTileColumns;
  }
  [[nodiscard]] __device__ int delta_jobs(int index) const {
    return ceil_div(layout_->layers[index].inputs, kTileRows) *
           ceil_div(layout_->columns, delta_band(index));
  }
  /// Computes a tile of the previous layer's deltas: its neurons by samples.
  __device__ __forceinline__ void delta_tile(int index, int job) const {
    const GpuQLayout::Layer& layer = layout_->layers[index];
    const int tiles = ceil_div(layer.inputs, kTileRows);
    const int input = job % tiles * kTileRows;
    const int sample = job / tiles * delta_band(index);
    const Activation activation = layout_->layers[index - 1].activation;
    const WarpProduct product{matrix(array(GpuQLayout::kOnline), index).rows(input, 0),
                              deltas_of(index).columns(0, sample),
                              layout_->columns % delta_band(index) == 0
                                  ? delta_band(index)
                                  : min(layout_->columns - sample, delta_band(index)),
                              GpuQLayout::padded(layer.outputs, 8)};
    const auto exists = [&](int row) {
      return layer.inputs % kTileRows == 0 || input + row < layer.inputs;
    };
    const auto scale = [&](int row, int column, float2& sums) {
      if (!exists(row)) return;
      const float2 values =
          inputs_of(index).pair(input + row, layout_->column_of(Pass::online) + sample + column);
      sums = {sums.x * derivative_at(activation, values.x),
              sums.y * derivative_at(activation, values.y)};
    };
    product.compute<false>(tf32_, scale, [&](int row, int column, float2 sums) {
      if (exists(row)) deltas_of(index - 1).pair(input + row, sample + column) = sums;
    });
  }

  [[nodiscard]] __device__ int gradient_jobs(int index) const {
    const GpuQLayout::Layer& layer = layout_->layers[index];
    return ceil_div(layer.outputs, kTileRows) * ceil_div(layer.inputs + 1, kTileColumns);
  }
  /// Computes a tile of the weight gradient: neurons by inputs.
  __device__ __forceinline__ void gradient_tile(int index, int job, float& squares) const {
    const GpuQLayout::Layer& layer = layout_->layers[index];
    const int tiles = ceil_div(layer.outputs, kTileRows);
    const int neuron = job % tiles * kTileRows;
    const int input = job / tiles * kTileColumns;
    const WarpProduct product{deltas_of(index).rows(neuron, 0),
                              inputs_of(index).rows(input, layout_->column_of(Pass::online)),
                              min(GpuQLayout::padded(layer.inputs + 1, 8) - input, +kTileColumns),
                              layout_->columns};
    const MatrixView gradient = matrix(array(GpuQLayout::kGradient), index);
    product.compute<true>(tf32_, [&](int row, int column, float2 sums) {
      if (layer.outputs % kTileRows != 0 && neuron + row >= layer.outputs) return;
      // The padding's sums are 0.
      squares = fmaf(sums.x, sums.x, fmaf(sums.y, sums.y, squares));
      if (input + column <= layer.inputs) *gradient.at(input + column, neuron + row) = sums.x;
      if (input + column < layer.inputs) *gradient.at(input + column + 1, neuron + row) = sums.y;
    });
  }

  Layout layout_;
  GpuQMemory memory_;
  bool has_acting_;
  bool tf32_;
  BlockAdam<std::is_empty_v<Layout>> adam_;
};

}  // namespace brood::detail
