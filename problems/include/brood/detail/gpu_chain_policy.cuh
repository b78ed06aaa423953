// A crew runs a chain of float layers, with the weights and the values in shared memory. Each load
// brings four terms, and a neuron adds its terms in NetworkRun's order.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <brood/detail/gpu_episode_threads.cuh>

namespace brood::detail {

/// A crew's part of shared memory has the inputs, and then each layer's weights, thresholds and
/// values. A row of its weights has four inputs of each neuron. The padding stays 0.
template <class Env>
class ChainPolicy {
 public:
  static constexpr int kWarps = 1;
  template <class Slot>
  static constexpr bool kHandsOver = false;

  static constexpr std::size_t shared_bytes(const NetworkPlan& plan, Crew crew) {
    return crew.in_warp() * room_for(plan) * sizeof(float4);
  }

  /// None if the network is of another kind, or too large. A small crew repeats less work, so it is
  /// the smallest that still gives each processor enough warps to hide their latency.
  static std::optional<Crew> crew_for(Context& context, const Rollouts& rollouts) {
    constexpr std::size_t kEnoughWarps = 8;
    const NetworkPlan& plan = rollouts.plan;
    if (!plan.is_float_chain()) return std::nullopt;
    const std::size_t fitting = open_shared_memory(context, play_in_threads<Env, ChainPolicy>) /
                                (room_for(plan) * sizeof(float4));
    if (fitting == 0) return std::nullopt;
    const std::size_t processors = attribute_of(context, cudaDevAttrMultiProcessorCount);
    const std::size_t episodes = std::min(fitting, ceil_div(rollouts.jobs(), processors));
    const auto wanted = static_cast<std::uint32_t>(ceil_div(kEnoughWarps * kWarpThreads, episodes));
    const auto needed = static_cast<std::uint32_t>(ceil_div<std::size_t>(kWarpThreads, fitting));
    return Crew::of_at_least(std::max(std::min(wanted, plan.widest), needed));
  }

  __device__ ChainPolicy(const Rollouts& rollouts, Crew crew) : plan_(&rollouts.plan), crew_(crew) {
    for (std::uint32_t i = crew.rank(); i < room_; i += crew.size()) room_of(crew.number())[i] = {};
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
    const float* outputs = live ? run(input) : nullptr;
    return [outputs](std::uint32_t i) { return outputs[i]; };
  }

 private:
  template <class Input>
  __device__ const float* run(Input input) const {
    float4* values = room_of(crew_.number());
    take_inputs(input, floats(values));
#pragma unroll 1
    for (std::uint32_t i = 1; i < plan_->stage_count; ++i) {
      const Layer layer = layer_after(values, i);
      crew_.sync();
      std::uint32_t done = 0;
#pragma unroll 1
      for (; done + 2 * crew_.size() < layer.width; done += 4 * crew_.size()) fire<4>(layer, done);
      if (done + crew_.size() < layer.width) {
        fire<2>(layer, done);
      } else if (done < layer.width) {
        fire<1>(layer, done);
      }
      values = layer.values();
    }
    crew_.sync();
    return floats(values);
  }

  struct Layer {
    float4* inputs;
    std::uint32_t rows;
    std::uint32_t width;
    Activation activation;

    [[nodiscard]] __device__ float4* weights() const { return inputs + rows; }
    [[nodiscard]] __device__ float4* thresholds() const { return weights() + rows * width; }
    [[nodiscard]] __device__ float4* values() const { return thresholds() + fours(width); }
  };

  static constexpr std::uint32_t fours(std::uint32_t count) { return ceil_div(count, 4U); }
  __device__ static float* floats(float4* first) { return reinterpret_cast<float*>(first); }

  /// It is odd, so that the crews' like values are in different banks.
  static constexpr std::uint32_t room_for(const NetworkPlan& plan) {
    std::uint32_t room = fours(plan.input().width);
    for (std::uint32_t i = 1; i < plan.stage_count; ++i) {
      const std::uint32_t width = plan.stages[i].width;
      room += fours(plan.stages[i - 1].width) * width + 2 * fours(width);
    }
    return room | 1U;
  }
  [[nodiscard]] __device__ float4* room_of(std::uint32_t crew) const {
    return reinterpret_cast<float4*>(shared_words()) + crew * room_;
  }
  [[nodiscard]] __device__ Layer layer_after(float4* values, std::uint32_t stage) const {
    return {values, fours(plan_->stages[stage - 1].width), plan_->stages[stage].width,
            plan_->stages[stage].activation};
  }

  /// The whole warp does this. Four lanes take a neuron, so that no stores share a bank.
  __device__ void copy(const std::uint32_t* genes, float4* values) const {
    const std::uint32_t lane = Team().rank();
    for (std::uint32_t i = 1; i < plan_->stage_count; ++i) {
      const Layer layer = layer_after(values, i);
      const NetworkPlan::Source& source = plan_->sources[i - 1];
      for (std::uint32_t neuron = lane / 4; neuron < layer.width; neuron += kWarpThreads / 4) {
        const std::uint32_t* from = genes + source.weights_at + lane % 4 * layer.width + neuron;
        float* to = floats(layer.weights() + neuron) + lane % 4;
        for (std::uint32_t k = lane % 4; k < source.inputs; k += 4) {
          __pipeline_memcpy_async(to, from, sizeof *to);
          from += 4 * layer.width;
          to += 4 * layer.width;
        }
      }
      for (std::uint32_t neuron = lane; neuron < layer.width; neuron += kWarpThreads) {
        __pipeline_memcpy_async(floats(layer.thresholds()) + neuron,
                                genes + plan_->stages[i].thresholds_at + neuron, sizeof *genes);
      }
      values = layer.values();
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

  /// Each thread computes `kCount` neurons from `first` on, which share the reading of each input.
  template <std::uint32_t kCount>
  __device__ void fire(const Layer& layer, std::uint32_t first) const {
    const auto neuron = [&](std::uint32_t t) { return first + crew_.rank() + (t << crew_.shift); };
    const float4* weights[kCount];
    float sums[kCount]{};
    for (std::uint32_t t = 0; t < kCount; ++t)
      weights[t] = layer.weights() + min(neuron(t), layer.width - 1);
#pragma unroll 8 / kCount
    for (std::uint32_t row = 0; row < layer.rows; ++row) {
      const float4 x = layer.inputs[row];
      for (std::uint32_t t = 0; t < kCount; ++t) {
        const float4 w = weights[t][row * layer.width];
        sums[t] = sums[t] + w.x * x.x + w.y * x.y + w.z * x.z + w.w * x.w;
      }
    }
    for (std::uint32_t t = 0; t < kCount; ++t)
      sums[t] -= floats(layer.thresholds())[min(neuron(t), layer.width - 1)];
    // With the usual activation as a constant, the neurons' long chains overlap.
    if (layer.activation == Activation::tanh) {
      for (float& sum : sums) sum = tanh_of<Scalar>(sum);
    } else if (layer.activation != Activation::identity) {
      for (float& sum : sums) sum = activate<Scalar>(layer.activation, sum);
    }
    for (std::uint32_t t = 0; t < kCount; ++t) {
      if (neuron(t) < layer.width) floats(layer.values())[neuron(t)] = sums[t];
    }
  }

  const NetworkPlan* plan_;
  Crew crew_;
  std::uint32_t room_ = room_for(*plan_);
};

}  // namespace brood::detail
