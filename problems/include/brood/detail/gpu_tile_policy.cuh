#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/detail/gpu_episode_threads.cuh>

namespace brood::detail {

/// A thread runs any network whose values fit a tile in shared memory. So do its weights if there
/// is room, and otherwise they are read where they are.
class TilePolicy {
 public:
  static constexpr int kWarps = 1;
  template <class Slot>
  static constexpr bool kHandsOver = false;
  static constexpr std::uint32_t kRoom = kDefaultSharedBytes / sizeof(std::uint32_t) / kTileLanes;

  static constexpr bool holds_weights(const NetworkPlan& plan) {
    return plan.value_words + plan.genes <= kRoom;
  }
  static constexpr std::size_t shared_bytes(const NetworkPlan& plan, Crew /*crew*/) {
    const std::size_t words = plan.value_words + (holds_weights(plan) ? plan.genes : 0);
    return words * kTileLanes * sizeof(std::uint32_t);
  }

  __device__ TilePolicy(const Rollouts& rollouts, Crew /*crew*/) : plan_(&rollouts.plan) {}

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

  template <class Input, class Genome>
  __device__ auto step(Input input, Genome /*genome*/, bool live) const {
    const auto run = network_run<Scalar, SerialSchedule>(*plan_, weights_, values());
    if (live) {
      run.take_inputs(input);
      run.step();
    }
    return [run](std::uint32_t i) { return run.output(i); };
  }

 private:
  __device__ static Strided<std::uint32_t> values() { return {shared_words() + threadIdx.x}; }

  const NetworkPlan* plan_;
  Strided<const std::uint32_t> weights_{};
};

}  // namespace brood::detail
