// The GPU's schedules for episodes. All of a generation's are played in one kernel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <brood/detail/environment.hpp>
#include <brood/detail/episode.hpp>
#include <brood/detail/gpu_chain_policy.cuh>
#include <brood/detail/gpu_register_policy.cuh>
#include <brood/detail/gpu_tile_policy.cuh>

namespace brood::detail {

/// Whether a block's shared memory holds the weights too. In L1, the blocks would evict each
/// other's.
constexpr bool block_holds_weights(const NetworkPlan& plan) {
  return (plan.value_words + plan.genes) * sizeof(std::uint32_t) <= kDefaultSharedBytes;
}

// A block plays an episode, with a thread for each neuron and the values in shared memory. Every
// thread steps the environment for itself, which costs less than passing the state around.
template <class Env>
__global__ void play_in_blocks(const __grid_constant__ Env env,
                               const __grid_constant__ Rollouts rollouts) {
  const NetworkPlan& plan = rollouts.plan;
  const auto play = [&](std::size_t job, const std::uint32_t* weights) {
    const auto run = network_run<Scalar, BlockSchedule>(plan, weights, shared_words());
    Episode<Env> episode(env, rollouts.rng(job));
    run.forget();
    do {
      run.take_inputs(episode.inputs(env));
      run.step();
    } while (episode.advance(env, [&run](std::uint32_t i) { return run.output(i); }));
    if (threadIdx.x > 0 || threadIdx.y > 0) return;
    rollouts.returns.data[job] = episode.total;
    atomic_add(*rollouts.steps, episode.steps);
  };
  for (std::size_t job = blockIdx.x; job < rollouts.jobs(); job += gridDim.x) {
    const std::uint32_t* genome = rollouts.genome(job).data();
    // Two calls, so that the compiler knows in each whether the weights are in shared memory.
    if (block_holds_weights(plan)) {
      std::uint32_t* weights = shared_words() + plan.value_words;
      share_out<BlockSchedule>(plan.genes, [&](std::uint32_t i) { weights[i] = genome[i]; });
      play(job, weights);
    } else {
      play(job, genome);
    }
  }
}

template <class Env>
void launch_in_blocks(Context& context, const Env& env, const Rollouts& rollouts) {
  // The GPU hands out blocks as others end, which evens out the episodes' lengths.
  constexpr std::size_t kMaxBlocks = 1U << 30U;
  const auto blocks = static_cast<unsigned>(std::min(rollouts.jobs(), kMaxBlocks));
  const NetworkPlan& plan = rollouts.plan;
  const dim3 threads(kWarpThreads, warps_for(plan));
  const std::size_t shared_bytes =
      (plan.value_words + (block_holds_weights(plan) ? plan.genes : 0)) * sizeof(std::uint32_t);
  play_in_blocks<<<blocks, threads, shared_bytes, stream_of(context)>>>(env, rollouts);
}

template <class Env>
void choose_and_launch(Context& context, const Env& env, const Rollouts& rollouts) {
  using Estimating = RegisterPolicy<Env, true>;
  using Exact = RegisterPolicy<Env, false>;
  const NetworkPlan& plan = rollouts.plan;
  if constexpr (Continuous<Env> && Exact::kPossible) {
    if (Exact::fits(plan) && !rollouts.fast_math)
      return launch_in_threads<Exact>(context, env, rollouts, {});
  }
  if constexpr (Estimating::kPossible) {
    if (Estimating::fits(plan))
      return launch_in_threads<Estimating>(context, env, rollouts, Estimating::crew_for(plan));
  }
  if (const auto crew = ChainPolicy<Env>::crew_for(context, rollouts))
    return launch_in_threads<ChainPolicy<Env>>(context, env, rollouts, *crew);
  // With this many episodes to a network, neighbouring threads read the same weights.
  constexpr std::size_t kSharing = 16;
  const bool sharing = plan.value_words <= TilePolicy::kRoom && rollouts.returns.width >= kSharing;
  if (TilePolicy::holds_weights(plan) || sharing)
    return launch_in_threads<TilePolicy>(context, env, rollouts, {});
  launch_in_blocks(context, env, rollouts);
}

template <class Env>
void play_on_gpu(Context& context, const Env& env, const Rollouts& rollouts) {
  choose_and_launch(context, env, rollouts);
  check(cudaGetLastError(), "launching episodes");
}

}  // namespace brood::detail
