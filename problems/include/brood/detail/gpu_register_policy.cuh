// The usual small policy, whole in registers: float weights and one hidden layer of tanh.
//
// Only the order of discrete actions' scores matters. So they are first estimated, with fused
// multiply-adds and the GPU's own tanh, and computed as on the CPU only where the best leads by
// less than the estimate's error could be.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <array>
#include <bit>
#include <cstdint>

#include <brood/detail/gpu_episode_threads.cuh>
#include <brood/detail/rough_tanh.hpp>

namespace brood::detail {

/// A scheduling barrier: ptxas moves no instruction across this profiler event, which has no other
/// effect.
__device__ inline void keep_order() { asm volatile("pmevent 0;"); }

/// Each thread of a crew has 16 neurons. The layer is padded with zeros, which change no sum.
template <class Env, bool kEstimates>
class RegisterPolicy {
  static constexpr std::uint32_t kInputs = kObservations<Env>;
  static constexpr std::uint32_t kOutputs = Env::kActions;
  static constexpr std::uint32_t kHidden = 16;
  static constexpr bool kOrders = kEstimates && !Continuous<Env>;
  /// For their order, the first score is subtracted from the others.
  static constexpr std::uint32_t kFirstOutput = kOrders ? 1 : 0;
  static constexpr std::uint32_t kWeights =
      (kInputs + 1 + kOutputs - kFirstOutput) * kHidden + kOutputs;
  /// A genome is staged in a slot for each thread of its crew.
  static constexpr std::uint32_t kSlotWords = ((kInputs + 1 + kOutputs) * kHidden + kOutputs) | 1U;
  static constexpr std::uint32_t kSlots = 16;
  using Slots = std::uint32_t[kSlots][kSlotWords];

 public:
  /// A thread has 255 registers, and the environment needs some.
  static constexpr bool kPossible = kWeights <= 200;
  /// These leave a thread 128, 168 or 255 registers.
  static constexpr int kWarps = kEstimates && kWeights <= 100 ? 16 : kWeights <= 120 ? 12 : 8;
  /// Whether the staging area for genomes can hold the episodes of half a warp, as pack() needs.
  template <class Slot>
  static constexpr bool kHandsOver =
      sizeof(Slot) * kWarpThreads / 2 <= sizeof(Slots) && alignof(Slot) <= kSharedAlignment;

  static constexpr std::size_t shared_bytes(const NetworkPlan& /*plan*/, Crew /*crew*/) {
    return sizeof(Slots);
  }

  static bool fits(const NetworkPlan& plan) {
    // Sums that must be exact have one order, so they stay in one thread.
    return plan.stage_count == 3 && plan.is_float_chain() &&
           plan.stages[1].width <= (kOrders ? kSlots : 1) * kHidden &&
           plan.stages[1].activation == Activation::tanh &&
           plan.output().activation == Activation::identity;
  }
  static Crew crew_for(const NetworkPlan& plan) {
    return Crew::of_at_least(ceil_div(plan.stages[1].width, +kHidden));
  }

  __device__ RegisterPolicy(const Rollouts& rollouts, Crew crew)
      : rollouts_(&rollouts), crew_(crew) {}

  /// Threads that read different genomes would each fetch a cache line for every weight. So the
  /// warp copies the genomes to shared memory, as many at a time as there is room for.
  __device__ void load(const std::uint32_t* genome) {
    Slots& slots = own_slots();
    __syncwarp();
    for (std::uint32_t waiting = crew_.leaders(genome != nullptr); waiting != 0;) {
      std::uint32_t own = kSlots;
#pragma unroll 1
      for (std::uint32_t slot = 0; slot < kSlots && waiting != 0;
           slot += crew_.size(), waiting &= waiting - 1) {
        const std::uint32_t leader = __ffs(static_cast<int>(waiting)) - 1;
        const std::uint32_t* genes = Team().from(leader, genome);
        std::uint32_t* staged = slots[slot];
#pragma unroll 1
        for (std::uint32_t i = Team().rank(); i < plan().genes; i += kWarpThreads)
          __pipeline_memcpy_async(&staged[i], &genes[i], sizeof genes[i]);
        if (leader == crew_.leader()) own = slot;
      }
      __pipeline_commit();
      __pipeline_wait_prior(0);
      __syncwarp();
      if (own < kSlots) unpack(reinterpret_cast<const float*>(slots[own]));
      __syncwarp();
    }
    if constexpr (kOrders) {
      // Each thread has bounded the part of its own neurons.
      for (float* error : {&error_, &error_per_input_}) {
        const float whole = rollouts_->fast_math ? 0 : crew_.sum(*error);
        *error = genome != nullptr ? whole : *error;
      }
    }
  }

  template <class Input, class Genome>
  __device__ auto step(Input input, [[maybe_unused]] Genome genome, [[maybe_unused]] bool live) {
    Inputs inputs;
    for (std::uint32_t i = 0; i < kInputs; ++i) inputs[i] = input(i);
    Outputs outputs = kEstimates ? estimate(inputs) : compute(inputs);
    if constexpr (kOrders) {
      for (std::uint32_t i = 1; i < kOutputs; ++i) outputs[i] = crew_.sum(outputs[i]);
      const bool doubts = !is_clear(outputs, inputs) && live;
      if (__any_sync(~0U, doubts ? 1 : 0) != 0) [[unlikely]]
        settle(crew_.leaders(doubts), genome(), inputs, outputs);
    }
    return [outputs](std::uint32_t i) { return outputs[i]; };
  }

 private:
  using Inputs = std::array<float, kInputs>;
  using Outputs = std::array<float, kOutputs>;
  struct Neuron {
    Inputs in;
    Outputs out;
    float threshold;
  };

  [[nodiscard]] __device__ const NetworkPlan& plan() const { return rollouts_->plan; }

  __device__ static Slots& own_slots() {
    return reinterpret_cast<Slots*>(shared_words())[threadIdx.x / kWarpThreads];
  }

  __device__ void unpack(const float* genes) {
    const std::uint32_t width = plan().stages[1].width;
    const std::uint32_t first = crew_.rank() * kHidden;
    const int own = static_cast<int>(width - first);
    float output_sizes = 0;
    const auto read_outputs = [&](const float* row, bool exists, Outputs& outputs) {
      for (std::uint32_t i = 0; i < kOutputs; ++i) {
        outputs[i] = exists ? row[i] : 0;
        output_sizes += fabsf(outputs[i]);
        if (kOrders && i > 0) outputs[i] -= outputs[0];
      }
    };
    const float* outgoing = genes + plan().sources[1].weights_at + first * kOutputs;
#pragma unroll
    for (int k = 0; k < int{kHidden}; ++k)
      read_outputs(outgoing + k * kOutputs, k < own, hidden_[k].out);
    read_outputs(genes + plan().stages[2].thresholds_at, first == 0, thresholds_);

    const auto read_row = [&](std::uint32_t at, auto place_of) {
      const float* row = genes + at + first;
#pragma unroll
      for (int k = 0; k < int{kHidden}; ++k) place_of(hidden_[k]) = k < own ? row[k] : 0;
    };
#pragma unroll
    for (std::uint32_t i = 0; i < kInputs; ++i)
      read_row(plan().sources[0].weights_at + i * width,
               [i](Neuron& n) -> auto& { return n.in[i]; });
    read_row(plan().stages[1].thresholds_at, [](Neuron& n) -> auto& { return n.threshold; });
    if constexpr (kOrders) bound_error(output_sizes);
  }

  /// A sum of n terms is off by at most n roundings of the sum of their sizes, in either
  /// computation, and tanh is never steeper than 1.
  __device__ void bound_error(float output_sizes) {
    constexpr float kRounding = 0x1p-24F;
    constexpr float kSumError = 2 * (kInputs + 2) * kRounding;
    constexpr float kUnderflow = 1e-30F;
    const auto terms = static_cast<float>(plan().stages[1].width + 2 * kHidden);
    error_ = terms * kRounding * output_sizes + kUnderflow;
    error_per_input_ = 0;
#pragma unroll
    for (const Neuron& neuron : hidden_) {
      float effect = 0;
      for (std::uint32_t i = 1; i < kOutputs; ++i) effect += fabsf(neuron.out[i]);
      float largest = 0;
      for (const float weight : neuron.in) largest = fmaxf(largest, fabsf(weight));
      error_ = fmaf(effect, fmaf(kSumError, fabsf(neuron.threshold), kRoughTanhError), error_);
      error_per_input_ = fmaf(effect, largest, error_per_input_);
    }
    error_per_input_ *= kSumError;
  }

  /// Whether the best estimate is sure to be the best score. Never, if any number is not finite.
  __device__ bool is_clear(const Outputs& outputs, const Inputs& inputs) const {
    float size = fabsf(inputs[0]);
    for (std::uint32_t i = 1; i < kInputs; ++i) size += fabsf(inputs[i]);
    float best = 0;
    float lead = kOutputs == 1 ? INFINITY : 0;
    for (std::uint32_t i = 1; i < kOutputs; ++i) {
      const float gap = fabsf(outputs[i] - best);
      lead = i == 1 || outputs[i] > best ? gap : fminf(lead, gap);
      best = fmaxf(best, outputs[i]);
    }
    return lead > fmaf(error_per_input_, size, error_);
  }

  __device__ static void add_neuron(const Neuron& neuron, const Inputs& inputs, Outputs& outputs) {
    float sum = 0;
    for (std::uint32_t i = 0; i < kInputs; ++i) sum += neuron.in[i] * inputs[i];
    const float value = tanh_of<Scalar>(sum - neuron.threshold);
    for (std::uint32_t i = 0; i < kOutputs; ++i) outputs[i] += neuron.out[i] * value;
  }

  __device__ Outputs compute(const Inputs& inputs) const {
    Outputs outputs{};
#pragma unroll
    for (std::uint32_t j = 0; j < kHidden; ++j) {
      Outputs sums = outputs;
      add_neuron(hidden_[j], inputs, sums);
      // An infinite input would turn the padding into NaN.
      if (j < plan().stages[1].width) outputs = sums;
    }
    for (std::uint32_t i = 0; i < kOutputs; ++i) outputs[i] -= thresholds_[i];
    return outputs;
  }

  /// Gives the crews of those leaders their exact scores.
  __device__ void settle(std::uint32_t leaders, const std::uint32_t* genome, const Inputs& inputs,
                         Outputs& outputs) {
    // This frees some registers. The compiler would free them for every step.
    volatile float* parked = reinterpret_cast<float*>(own_slots()) + Team().rank();
    for (std::uint32_t j = 0; j < kHidden; ++j) parked[j * kWarpThreads] = hidden_[j].threshold;
#pragma unroll 1
    for (; leaders != 0; leaders &= leaders - 1) {
      const std::uint32_t leader = __ffs(static_cast<int>(leaders)) - 1;
      const Outputs exact = recompute(reinterpret_cast<const float*>(Team().from(leader, genome)),
                                      Team().from(leader, inputs));
      if (leader == crew_.leader()) outputs = exact;
    }
    for (std::uint32_t j = 0; j < kHidden; ++j) hidden_[j].threshold = parked[j * kWarpThreads];
  }

  /// Each lane reads a neuron, since the block would soon wait for one that read them in turn.
  __device__ Outputs recompute(const float* genes, const Inputs& inputs) const {
    const std::uint32_t width = plan().stages[1].width;
    Outputs outputs{};
#pragma unroll 1
    for (std::uint32_t first = 0; first < width; first += kWarpThreads) {
      const std::uint32_t own = min(first + Team().rank(), width - 1);
      Neuron neuron;
      for (std::uint32_t i = 0; i < kInputs; ++i)
        neuron.in[i] = __ldg(genes + (plan().sources[0].weights_at + i * width + own));
      for (std::uint32_t i = 0; i < kOutputs; ++i)
        neuron.out[i] = __ldg(genes + (plan().sources[1].weights_at + own * kOutputs + i));
      neuron.threshold = __ldg(genes + (plan().stages[1].thresholds_at + own));
      Outputs terms{};
      add_neuron(neuron, inputs, terms);
#pragma unroll 4
      for (std::uint32_t j = 0; j < min(width - first, kWarpThreads); ++j) {
        for (std::uint32_t i = 0; i < kOutputs; ++i) outputs[i] += Team().from(j, terms[i]);
      }
    }
    for (std::uint32_t i = 0; i < kOutputs; ++i)
      outputs[i] -= __ldg(genes + (plan().stages[2].thresholds_at + i));
    return outputs;
  }

  /// Register reads bound this, and an operand that repeats comes from the reuse cache. So a few
  /// neurons take each input in turn, while the slow tanh runs on the few before.
  __device__ Outputs estimate(const Inputs& inputs) const {
    constexpr std::uint32_t kFew = 4;
    std::array<float, kHidden> values;
    Outputs outputs{};
    for (std::uint32_t i = kFirstOutput; i < kOutputs; ++i) outputs[i] = -thresholds_[i];
#pragma unroll
    for (std::uint32_t next = 0; next < kHidden + 2 * kFew; next += kFew) {
      for (std::uint32_t j = next - 2 * kFew; next >= 2 * kFew && j < next - kFew; ++j) {
        for (std::uint32_t i = kFirstOutput; i < kOutputs; ++i)
          outputs[i] = fmaf(hidden_[j].out[i], values[j], outputs[i]);
      }
      for (std::uint32_t j = next - kFew; next >= kFew && j < std::min(next, +kHidden); ++j)
        values[j] = rough_tanh(values[j]);
      for (std::uint32_t i = 0; i < kInputs && next < kHidden; ++i) {
        for (std::uint32_t j = next; j < next + kFew; ++j)
          values[j] = fmaf(hidden_[j].in[i], inputs[i], i == 0 ? -hidden_[j].threshold : values[j]);
      }
      if (next + kFew < kHidden) keep_order();
    }
    return outputs;
  }

  const Rollouts* rollouts_;
  Crew crew_;
  std::array<Neuron, kHidden> hidden_{};
  Outputs thresholds_{};
  /// Bound the error in the gap between two estimates. The second is for each unit of the inputs.
  float error_ = 0;
  float error_per_input_ = 0;
};

}  // namespace brood::detail
