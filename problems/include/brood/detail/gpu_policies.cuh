// The ways in which a GPU thread can hold the network that it plays with. Each has load(genome),
// which also starts a sequence, and step(input), which returns a function that gives the outputs.
// The whole warp calls load(), and a thread that keeps its network passes null. A block has
// up to kWarps warps, and each of those takes shared_bytes().
#pragma once

#include <cuda_pipeline_primitives.h>

#include <array>
#include <cstdint>

#include <brood/detail/environment_contract.hpp>
#include <brood/detail/network_schedules.cuh>

namespace brood::detail {

__device__ inline float rough_tanh(float x) {
#if __CUDA_ARCH__ >= 750
  asm volatile("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return tanh_of<Scalar>(x);
#endif
}

/// A scheduling barrier: ptxas moves no instruction across this profiler event, which has no other
/// effect.
__device__ inline void keep_order() { asm volatile("pmevent 0;"); }

/// The usual small policy, whole in registers: float weights and one hidden layer of tanh. A
/// narrower layer is padded with zeros, which change no sum.
template <class Env, bool kFastMath>
class RegisterPolicy {
  static constexpr std::uint32_t kInputs = kObservations<Env>;
  static constexpr std::uint32_t kOutputs = Env::kActions;
  static constexpr std::uint32_t kHidden = 16;
  /// Only the order of discrete actions' scores matters, so fast math subtracts the first from the
  /// others.
  static constexpr std::uint32_t kFirstOutput = kFastMath && !Continuous<Env> ? 1 : 0;
  static constexpr std::uint32_t kWeights =
      (kInputs + 1 + kOutputs - kFirstOutput) * kHidden + kOutputs;
  static constexpr std::uint32_t kMaxGenes = (kInputs + 1 + kOutputs) * kHidden + kOutputs;
  static constexpr std::uint32_t kSlots = 16;
  using Slots = std::uint32_t[kSlots][kMaxGenes | 1U];

 public:
  /// A thread has 255 registers, and the environment needs some.
  static constexpr bool kPossible = kWeights <= 200;
  /// These leave a thread 128, 168 or 255 registers.
  static constexpr int kWarps = kFastMath && kWeights <= 100 ? 16 : kWeights <= 120 ? 12 : 8;
  /// Whether the staging area for genomes can hold the episodes of half a warp, as pack() needs.
  template <class Slot>
  static constexpr bool kHandsOver =
      sizeof(Slot) * kWarpThreads / 2 <= sizeof(Slots) && alignof(Slot) <= kSharedAlignment;

  static constexpr std::size_t shared_bytes(const NetworkPlan& /*plan*/) { return sizeof(Slots); }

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
    Slots& slots = reinterpret_cast<Slots*>(shared_words())[threadIdx.x / kWarpThreads];
    for (std::uint32_t waiting = __ballot_sync(~0U, genome == nullptr ? 0 : 1); waiting != 0;) {
      std::uint32_t own = kSlots;
#pragma unroll 1
      for (std::uint32_t slot = 0; slot < kSlots && waiting != 0; ++slot, waiting &= waiting - 1) {
        const std::uint32_t thread = __ffs(static_cast<int>(waiting)) - 1;
        const std::uint32_t* genes = Team().from(thread, genome);
        for (std::uint32_t first = 0; first < kMaxGenes; first += kWarpThreads) {
          if (const std::uint32_t i = first + Team().rank(); i < plan_->genes)
            __pipeline_memcpy_async(&slots[slot][i], &genes[i], sizeof genes[i]);
        }
        if (thread == Team().rank()) own = slot;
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
    const Outputs outputs = kFastMath ? approximate(input) : compute(input);
    return [outputs](std::uint32_t i) { return outputs[i]; };
  }

 private:
  using Outputs = std::array<float, kOutputs>;
  struct Neuron {
    std::array<float, kInputs> in;
    Outputs out;
    float threshold;
  };

  __device__ void unpack(const std::uint32_t* genome) {
    const std::uint32_t width = plan_->stages[1].width;
    const auto outputs_at = [](const std::uint32_t* genes) {
      Outputs row{};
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
      hidden_[j].out = j < width ? row : Outputs{};
    }
    thresholds_ = outputs_at(genome + plan_->stages[2].thresholds_at);
  }

  template <class Input>
  __device__ Outputs compute(Input input) const {
    Outputs outputs{};
#pragma unroll
    for (std::uint32_t j = 0; j < kHidden; ++j) {
      float sum = 0;
      for (std::uint32_t i = 0; i < kInputs; ++i) sum += hidden_[j].in[i] * input(i);
      const float computed = tanh_of<Scalar>(sum - hidden_[j].threshold);
      // An infinite input would turn the padding into NaN.
      const float value = j < plan_->stages[1].width ? computed : 0;
      for (std::uint32_t i = 0; i < kOutputs; ++i) outputs[i] += hidden_[j].out[i] * value;
    }
    for (std::uint32_t i = 0; i < kOutputs; ++i) outputs[i] -= thresholds_[i];
    return outputs;
  }

  /// Register reads bound this, and an operand that repeats comes from the reuse cache. So half of
  /// the layer takes each input in turn, while the slow tanh runs on the other half.
  template <class Input>
  __device__ Outputs approximate(Input input) const {
    constexpr std::uint32_t kHalf = kHidden / 2;
    std::array<float, kHidden> values;
    Outputs outputs{};
    for (std::uint32_t i = kFirstOutput; i < kOutputs; ++i) outputs[i] = -thresholds_[i];
    const auto feed = [&](std::uint32_t first, std::uint32_t i) {
      for (std::uint32_t j = first; j < first + kHalf; ++j)
        values[j] = fmaf(hidden_[j].in[i], input(i), i == 0 ? -hidden_[j].threshold : values[j]);
    };
    const auto fire = [&](std::uint32_t first, std::uint32_t end) {
      for (std::uint32_t j = first; j < end; ++j) values[j] = rough_tanh(values[j]);
    };
    const auto add = [&](std::uint32_t first, std::uint32_t end) {
      for (std::uint32_t j = first; j < end; ++j) {
        for (std::uint32_t i = kFirstOutput; i < kOutputs; ++i)
          outputs[i] = fmaf(hidden_[j].out[i], values[j], outputs[i]);
      }
    };
    const auto fired_before = [](std::uint32_t i) { return i * kHalf / kInputs; };
#pragma unroll
    for (std::uint32_t i = 0; i < kInputs; ++i) {
      feed(0, i);
      keep_order();
    }
#pragma unroll
    for (std::uint32_t i = 0; i < kInputs; ++i) {
      feed(kHalf, i);
      fire(fired_before(i), fired_before(i + 1));
      if (i > 0) add(fired_before(i - 1), fired_before(i));
      if (i + 1 < kInputs) keep_order();
    }
    fire(kHalf, kHidden);
    add(fired_before(kInputs - 1), kHidden);
    return outputs;
  }

  const NetworkPlan* plan_;
  std::array<Neuron, kHidden> hidden_;
  Outputs thresholds_;
};

/// Any network whose values fit a tile in shared memory. So do its weights if there is room, and
/// otherwise they are read where they are.
class TilePolicy {
 public:
  static constexpr int kWarps = 1;
  template <class Slot>
  static constexpr bool kHandsOver = false;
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
    network_run<Scalar, SerialSchedule>(*plan_, weights_, values()).forget();
  }

  template <class Input>
  __device__ auto step(Input input) const {
    const auto run = network_run<Scalar, SerialSchedule>(*plan_, weights_, values());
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
