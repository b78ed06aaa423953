// The ways in which a GPU thread can hold the network that it plays with. Each has load(genome),
// which also starts a sequence, and step(input), which returns a function that gives the outputs.
// The whole warp calls load(), and a thread that keeps its network passes null.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <array>
#include <cstdint>

#include <brood/detail/environment_contract.hpp>
#include <brood/detail/network_crews.cuh>

namespace brood::detail {

/// The usual small policy, whole in registers: float weights and one hidden layer of tanh. A
/// narrower layer is padded with zeros, which change no sum.
template <class Env, bool kFastMath>
class RegisterPolicy {
  static constexpr std::uint32_t kInputs = kObservations<Env>;
  static constexpr std::uint32_t kOutputs = Env::kActions;
  static constexpr std::uint32_t kHidden = 16;
  /// Only the order of discrete actions' scores matters, so fast math takes the first from each.
  static constexpr std::uint32_t kFirstOutput = kFastMath && !Continuous<Env> ? 1 : 0;
  static constexpr std::uint32_t kWeights =
      (kInputs + 1 + kOutputs - kFirstOutput) * kHidden + kOutputs;

 public:
  /// A thread has 255 registers, and the environment needs some.
  static constexpr bool kPossible = kWeights <= 200;
  /// How many warps should fit on a processor. Sixteen leave a thread 128 registers.
  static constexpr int kWarps = kFastMath && kWeights <= 100 ? 16 : 1;

  static bool fits(const NetworkPlan& plan) {
    const auto reads = [&plan](std::uint32_t stage) {
      const NetworkPlan::Source& source = plan.sources[stage - 1];
      return plan.stages[stage].end_source == stage && source.weights == Weights::real &&
             source.values_at == plan.stages[stage - 1].values_at;
    };
    return plan.stage_count == 3 && plan.output_stage == 2 && reads(1) && reads(2) &&
           plan.stages[1].width <= kHidden && plan.stages[1].activation == Activation::tanh &&
           plan.input().activation == Activation::identity &&
           plan.output().activation == Activation::identity;
  }

  __device__ explicit RegisterPolicy(const NetworkPlan& plan) : plan_(&plan) {}

  /// Threads that read different genomes would each fetch a cache line for every weight. So the
  /// warp copies the genomes to shared memory, as many at a time as there is room for.
  __device__ void load(const std::uint32_t* genome) {
    constexpr std::uint32_t kSlots = 16;
    constexpr std::uint32_t kMostGenes = (kInputs + 1 + kOutputs) * kHidden + kOutputs;
    __shared__ std::uint32_t slots[kSlots][kMostGenes | 1U];
    for (std::uint32_t waiting = __ballot_sync(~0U, genome == nullptr ? 0 : 1); waiting != 0;) {
      std::uint32_t own = kSlots;
#pragma unroll 1
      for (std::uint32_t slot = 0; slot < kSlots && waiting != 0; ++slot, waiting &= waiting - 1) {
        const std::uint32_t thread = __ffs(static_cast<int>(waiting)) - 1;
        const std::uint32_t* genes = Team().from(thread, genome);
        for (std::uint32_t first = 0; first < kMostGenes; first += kWarpThreads) {
          if (const std::uint32_t i = first + threadIdx.x; i < plan_->genes)
            __pipeline_memcpy_async(&slots[slot][i], &genes[i], sizeof genes[i]);
        }
        if (thread == threadIdx.x) own = slot;
      }
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __syncwarp();
      if (own < kSlots) unpack(slots[own]);
      __syncwarp();
    }
  }

  template <class Input>
  __device__ auto step(Input input) const {
    std::array<float, kOutputs> outputs{};
#pragma unroll
    for (std::uint32_t j = 0; j < kHidden; ++j) {
      const Neuron& neuron = hidden_[j];
      const float computed = value_of(neuron, input);
      // An infinite input would turn the padding into NaN.
      const float value = kFastMath || j < plan_->stages[1].width ? computed : 0;
      for (std::uint32_t i = kFirstOutput; i < kOutputs; ++i) {
        outputs[i] =
            kFastMath ? fmaf(neuron.out[i], value, outputs[i]) : outputs[i] + neuron.out[i] * value;
      }
    }
    for (std::uint32_t i = kFirstOutput; i < kOutputs; ++i) outputs[i] -= thresholds_[i];
    return [outputs](std::uint32_t i) { return outputs[i]; };
  }

 private:
  struct Neuron {
    std::array<float, kInputs> in;
    std::array<float, kOutputs> out;
    float threshold;
  };

  __device__ void unpack(const std::uint32_t* genome) {
    const std::uint32_t width = plan_->stages[1].width;
    const auto outputs_at = [](const std::uint32_t* genes) {
      std::array<float, kOutputs> row{};
      for (std::uint32_t i = kFirstOutput; i < kOutputs; ++i)
        row[i] = bit_cast<float>(genes[i]) - (kFirstOutput == 0 ? 0 : bit_cast<float>(genes[0]));
      return row;
    };
    const auto read_row = [&](std::uint32_t at, auto place_of) {
      const std::uint32_t* row = genome + at;
#pragma unroll
      for (std::uint32_t j = 0; j < kHidden; ++j)
        place_of(hidden_[j]) = j < width ? bit_cast<float>(row[j]) : 0;
    };
#pragma unroll
    for (std::uint32_t i = 0; i < kInputs; ++i)
      read_row(plan_->sources[0].weights_at + i * width,
               [i](Neuron& n) -> auto& { return n.in[i]; });
    read_row(plan_->stages[1].thresholds_at, [](Neuron& n) -> auto& { return n.threshold; });
    const std::uint32_t* outgoing = genome + plan_->sources[1].weights_at;
#pragma unroll
    for (std::uint32_t j = 0; j < kHidden; ++j) {
      const auto row = outputs_at(outgoing + min(j, width - 1) * kOutputs);
      hidden_[j].out = j < width ? row : std::array<float, kOutputs>{};
    }
    thresholds_ = outputs_at(genome + plan_->stages[2].thresholds_at);
  }

  template <class Input>
  __device__ static float value_of(const Neuron& neuron, Input input) {
    if constexpr (kFastMath) {
      float sum = -neuron.threshold;
      for (std::uint32_t i = 0; i < kInputs; ++i) sum = fmaf(neuron.in[i], input(i), sum);
#if __CUDA_ARCH__ >= 750
      asm("tanh.approx.f32 %0, %0;" : "+f"(sum));
      return sum;
#else
      return tanh_of<Scalar>(sum);
#endif
    } else {
      float sum = 0;
      for (std::uint32_t i = 0; i < kInputs; ++i) sum += neuron.in[i] * input(i);
      return tanh_of<Scalar>(sum - neuron.threshold);
    }
  }

  const NetworkPlan* plan_;
  std::array<Neuron, kHidden> hidden_;
  std::array<float, kOutputs> thresholds_;
};

/// Any network whose values fit a tile in shared memory. So do its weights if there is room, and
/// otherwise they are read where they are.
class TilePolicy {
 public:
  static constexpr int kWarps = 1;
  static constexpr std::uint32_t kRoom = kDefaultSharedBytes / sizeof(std::uint32_t) / kTileLanes;

  static constexpr bool holds_weights(const NetworkPlan& plan) {
    return plan.value_words + plan.genes <= kRoom;
  }
  static constexpr std::size_t shared_bytes(const NetworkPlan& plan) {
    const std::size_t words = plan.value_words + (holds_weights(plan) ? plan.genes : 0);
    return words * kTileLanes * sizeof(std::uint32_t);
  }

  __device__ explicit TilePolicy(const NetworkPlan& plan) : plan_(&plan) {}

  __device__ void load(const std::uint32_t* genome) {
    if (genome == nullptr) return;
    weights_ = {genome, 1};
    if (holds_weights(*plan_)) {
      const Strided copy{&values()[plan_->value_words]};
      for (std::uint32_t i = 0; i < plan_->genes; ++i) copy[i] = genome[i];
      weights_ = {copy.first};
    }
    network_run<Scalar, Solo>(*plan_, weights_, values()).forget();
  }

  template <class Input>
  __device__ auto step(Input input) const {
    const auto run = network_run<Scalar, Solo>(*plan_, weights_, values());
    run.take_inputs(input);
    run.step();
    return [run](std::uint32_t i) { return run.output(i); };
  }

 private:
  __device__ static Strided<std::uint32_t> values() { return {shared_words() + threadIdx.x}; }

  const NetworkPlan* plan_;
  Strided<const std::uint32_t> weights_{};
};

}  // namespace brood::detail
