// A crew runs a chain of float layers, with the weights and the values in shared memory. Each load
// brings four terms, and a neuron adds its terms in NetworkRun's order.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <brood/detail/gpu_episode_threads.cuh>

namespace brood::detail {

/// A crew's part of shared memory, in float4s: the inputs, and then each layer's units and values.
/// A unit is the 1, 2 or 4 neurons that a thread computes together. It has a row for each four
/// inputs, with a float4 for each neuron, and then the thresholds. The padding stays 0.
class ChainLayout {
 public:
  struct Layer {
    std::uint32_t rows;
    std::uint32_t width;
    /// A unit's neurons are 2 to this power.
    std::uint32_t shift;

    [[nodiscard]] constexpr std::uint32_t units() const { return ((width - 1) >> shift) + 1; }
    /// It is odd, so that neighbouring threads read different banks.
    [[nodiscard]] constexpr std::uint32_t pitch() const { return ((rows << shift) + 1) | 1U; }
    /// From its inputs to its values.
    [[nodiscard]] constexpr std::uint32_t span() const { return rows + units() * pitch(); }
  };

  BROOD_HD ChainLayout(const NetworkPlan& plan, Crew crew) : room_(fours(plan.output().width)) {
    static_assert(2 * Networks::kMaxLayers <= 8 * sizeof shifts_);
    for (std::uint32_t stage = 1; stage < plan.stage_count; ++stage) {
      // A large unit's neurons share the reading of each input, but may leave threads idle.
      const auto cost = [&](std::uint32_t shift) {
        return ceil_div(plan.stages[stage].width, crew.size() << shift) * ((3U << shift) + 1);
      };
      const std::uint32_t small = cost(1) <= cost(0) ? 1 : 0;
      shifts_ |= std::uint64_t{cost(2) <= cost(small) ? 2 : small} << 2 * stage;
      room_ += layer(plan, stage).span();
    }
    // Small crews share an access, and then need different banks too.
    const std::uint32_t banks = std::min(crew.size(), 4U);
    room_ = (ceil_div(room_, banks) | 1U) * banks;
  }

  [[nodiscard]] constexpr std::uint32_t room() const { return room_; }
  [[nodiscard]] constexpr Layer layer(const NetworkPlan& plan, std::uint32_t stage) const {
    return {fours(plan.stages[stage - 1].width), plan.stages[stage].width,
            static_cast<std::uint32_t>(shifts_ >> 2 * stage & 3U)};
  }

 private:
  static constexpr std::uint32_t fours(std::uint32_t count) { return ceil_div(count, 4U); }

  std::uint32_t room_;
  std::uint64_t shifts_ = 0;
};

template <class Env>
class ChainPolicy {
 public:
  static constexpr int kWarps = 1;
  template <class Slot>
  static constexpr bool kHandsOver = false;

  static std::size_t shared_bytes(const NetworkPlan& plan, Crew crew) {
    return std::size_t{crew.in_warp()} * ChainLayout(plan, crew).room() * sizeof(float4);
  }

  /// None if the network is of another kind, or too large. A small crew repeats less work, so it is
  /// the smallest that still gives each processor enough warps to hide their latency.
  static std::optional<Crew> crew_for(Context& context, const Rollouts& rollouts) {
    constexpr std::size_t kEnoughWarps = 8;
    const NetworkPlan& plan = rollouts.plan;
    if (!plan.is_float_chain()) return std::nullopt;
    const std::size_t bytes = open_shared_memory(context, play_in_threads<Env, ChainPolicy>);
    const std::size_t processors = attribute_of(context, cudaDevAttrMultiProcessorCount);
    for (Crew crew; crew.size() <= kWarpThreads; ++crew.shift) {
      const std::size_t warps = std::min(bytes / shared_bytes(plan, crew),
                                         ceil_div(rollouts.jobs(), processors * crew.in_warp()));
      if (warps >= (crew.size() < std::min(plan.widest, +kWarpThreads) ? kEnoughWarps : 1))
        return crew;
    }
    return std::nullopt;
  }

  __device__ ChainPolicy(const Rollouts& rollouts, Crew crew)
      : plan_(&rollouts.plan), crew_(crew), layout_(rollouts.plan, crew) {
    for (std::uint32_t i = crew.rank(); i < layout_.room(); i += crew.size())
      room_of(crew.number())[i] = {};
    __syncwarp();
  }

  __device__ void load(const std::uint32_t* genome) const {
    __syncwarp();
    for (std::uint32_t waiting = crew_.leaders(genome != nullptr); waiting != 0;
         waiting &= waiting - 1) {
      const std::uint32_t leader = __ffs(static_cast<int>(waiting)) - 1;
      copy(Team().from(leader, genome), room_of(leader >> crew_.shift));
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
  }

  template <class Input, class Genome>
  __device__ auto step(Input input, Genome /*genome*/, bool live) const {
    float4* values = room_of(crew_.number());
    if (live) take_inputs(input, floats(values));
    // An idle crew starts beyond the last unit.
    const std::uint32_t first = live ? crew_.rank() : ~0U;
    // A layer's shape is fetched while the one before it is computed.
    Layer next = layout_.layer(*plan_, 1);
#pragma unroll 1
    for (std::uint32_t stage = 1; stage < plan_->stage_count; ++stage) {
      const Layer layer =
          std::exchange(next, layout_.layer(*plan_, min(stage + 1, Networks::kMaxLayers - 1)));
      const Activation activation = plan_->stages[stage].activation;
      __syncwarp();
      if (layer.shift == 2) {
        values = fire<2>(layer, activation, values, first);
      } else if (layer.shift == 1) {
        values = fire<1>(layer, activation, values, first);
      } else {
        values = fire<0>(layer, activation, values, first);
      }
    }
    __syncwarp();
    return [outputs = floats(values)](std::uint32_t i) { return outputs[i]; };
  }

 private:
  using Layer = ChainLayout::Layer;

  template <std::uint32_t kCount>
  struct alignas(kCount * sizeof(float)) Neurons {
    float at[kCount];
  };

  __device__ static float* floats(float4* first) { return reinterpret_cast<float*>(first); }
  [[nodiscard]] __device__ float4* room_of(std::uint32_t crew) const {
    return reinterpret_cast<float4*>(shared_words()) + crew * layout_.room();
  }

  /// The whole warp does this. Four lanes take a neuron, so that few stores share a bank.
  __device__ void copy(const std::uint32_t* genes, float4* values) const {
    const std::uint32_t lane = Team().rank();
    for (std::uint32_t stage = 1; stage < plan_->stage_count; ++stage) {
      const Layer layer = layout_.layer(*plan_, stage);
      const NetworkPlan::Source& source = plan_->sources[stage - 1];
      for (std::uint32_t neuron = lane / 4; neuron < layer.width; neuron += kWarpThreads / 4) {
        float4* unit = values + layer.rows + (neuron >> layer.shift) * layer.pitch();
        const std::uint32_t place = neuron & ((1U << layer.shift) - 1);
        const std::uint32_t* from = genes + source.weights_at + lane % 4 * layer.width + neuron;
        float* to = floats(unit + place) + lane % 4;
        for (std::uint32_t k = lane % 4; k < source.inputs; k += 4) {
          __pipeline_memcpy_async(to, from, sizeof *to);
          from += 4 * layer.width;
          to += 4U << layer.shift;
        }
        if (lane % 4 == 0) {
          __pipeline_memcpy_async(floats(unit + (layer.rows << layer.shift)) + place,
                                  genes + plan_->stages[stage].thresholds_at + neuron, sizeof *to);
        }
      }
      values += layer.span();
    }
  }

  template <class Input>
  __device__ void take_inputs(Input input, float* values) const {
    // A few inputs are in registers, which only a constant can index.
    if constexpr (kObservations<Env> <= kWarpThreads) {
#pragma unroll
      for (std::uint32_t i = 0; i < kObservations<Env>; ++i) {
        if (crew_.rank() == 0) values[i] = input(i);
      }
    } else {
      for (std::uint32_t i = crew_.rank(); i < kObservations<Env>; i += crew_.size())
        values[i] = input(i);
    }
  }

  /// Computes this thread's units, from `first` on, and returns the layer's values.
  template <std::uint32_t kShift>
  __device__ float4* fire(Layer layer, Activation activation, float4* inputs,
                          std::uint32_t first) const {
    constexpr std::uint32_t kCount = 1U << kShift;
    constexpr std::uint32_t kRowsAtOnce = kCount == 1 ? 8 : 4;
    layer.shift = kShift;
    float4* values = inputs + layer.span();
#pragma unroll 1
    for (std::uint32_t unit = first; unit < layer.units(); unit += crew_.size()) {
      const float4* weights = inputs + layer.rows + unit * layer.pitch();
      const float4* next = inputs;
      Neurons<kCount> sums{};
      std::uint32_t rows = layer.rows;
#pragma unroll 1
      for (; rows >= kRowsAtOnce; rows -= kRowsAtOnce) add_rows<kRowsAtOnce>(next, weights, sums);
      if (kRowsAtOnce > 4 && (rows & 4U) != 0) add_rows<4>(next, weights, sums);
      if ((rows & 2U) != 0) add_rows<2>(next, weights, sums);
      if ((rows & 1U) != 0) add_rows<1>(next, weights, sums);

      const auto thresholds = *reinterpret_cast<const Neurons<kCount>*>(weights);
      for (std::uint32_t t = 0; t < kCount; ++t) sums.at[t] -= thresholds.at[t];
      // With the usual activation as a constant, the neurons' long chains overlap.
      if (activation == Activation::tanh) {
        for (float& sum : sums.at) sum = tanh_of<Scalar>(sum);
      } else if (activation != Activation::identity) {
        for (float& sum : sums.at) sum = activate<Scalar>(activation, sum);
      }
      for (std::uint32_t t = 1; t < kCount; ++t)
        sums.at[t] = unit * kCount + t < layer.width ? sums.at[t] : 0;
      reinterpret_cast<Neurons<kCount>*>(values)[unit] = sums;
    }
    return values;
  }

  template <std::uint32_t kRows, std::uint32_t kCount>
  __device__ static void add_rows(const float4*& inputs, const float4*& weights,
                                  Neurons<kCount>& sums) {
#pragma unroll
    for (std::uint32_t row = 0; row < kRows; ++row) {
      const float4 x = *inputs++;
      for (float& sum : sums.at) {
        const float4 w = *weights++;
        sum = sum + w.x * x.x + w.y * x.y + w.z * x.z + w.w * x.w;
      }
    }
  }

  const NetworkPlan* plan_;
  Crew crew_;
  ChainLayout layout_;
};

}  // namespace brood::detail
