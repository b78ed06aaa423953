// The GPU's schedules for episodes. All of a generation's are played in one kernel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <brood/detail/environment.hpp>
#include <brood/detail/episode.hpp>
#include <brood/detail/gpu_policies.cuh>

namespace brood::detail {

// A block is one warp, and each of its threads plays an episode. A thread whose episode has ended
// takes the next job, but only every few steps, since the whole warp waits while it loads.
template <class Env, class Policy>
__global__ void __launch_bounds__(kWarpThreads, Policy::kWarps)
    play_in_threads(const __grid_constant__ Env env, const __grid_constant__ Rollouts rollouts) {
  constexpr int kStepsBetweenLoads = 8;
  Policy policy(rollouts.plan);
  Episode<Env> episode;
  std::size_t job = 0;
  std::uint64_t steps = 0;
  bool live = false;
  while (true) {
    const bool asks = !live && job < rollouts.jobs();
    if (asks) job = atomic_add(*rollouts.jobs_taken, 1);
    const bool starts = asks && job < rollouts.jobs();
    policy.load(starts ? rollouts.genome(job).data() : nullptr);
    if (starts) episode = Episode<Env>(env, rollouts.rng(job));
    live = live || starts;
    if (__ballot_sync(~0U, live) == 0) break;
    if (!live) continue;

#pragma unroll 1
    for (int i = 0; i < kStepsBetweenLoads && live; ++i) {
      live = episode.advance(env, policy.step(episode.inputs(env)));
    }
    if (live) continue;
    rollouts.returns.data[job] = episode.total;
    steps += episode.steps;
  }
  steps = Team().sum(steps);
  if (threadIdx.x == 0) atomic_add(*rollouts.steps, steps);
}

/// Whether a block has room for the weights too. In a cache, the blocks' would crowd each other
/// out.
constexpr bool block_holds_weights(const NetworkPlan& plan) {
  return (plan.value_words + plan.genes) * sizeof(std::uint32_t) <= kDefaultSharedBytes;
}

/// Where the block should read them.
__device__ inline const std::uint32_t* bring_weights(const NetworkPlan& plan,
                                                     const std::uint32_t* genome) {
  if (!block_holds_weights(plan)) return genome;
  std::uint32_t* weights = shared_words() + plan.value_words;
  const std::uint32_t threads = blockDim.y * kWarpThreads;
  for (std::uint32_t i = threadIdx.y * kWarpThreads + threadIdx.x; i < plan.genes; i += threads)
    weights[i] = genome[i];
  __syncthreads();
  return weights;
}

// A block plays an episode, with a thread for each neuron and the values in shared memory. Every
// thread steps the environment for itself, which costs less than passing the state around.
template <class Env>
__global__ void play_in_blocks(const __grid_constant__ Env env,
                               const __grid_constant__ Rollouts rollouts) {
  for (std::size_t job = blockIdx.x; job < rollouts.jobs(); job += gridDim.x) {
    const std::uint32_t* weights = bring_weights(rollouts.plan, rollouts.genome(job).data());
    const auto run = network_run<Scalar, WholeBlock>(rollouts.plan, weights, shared_words());
    Episode<Env> episode(env, rollouts.rng(job));
    run.forget();
    do {
      run.take_inputs(episode.inputs(env));
      run.step();
    } while (episode.advance(env, [&run](std::uint32_t i) { return run.output(i); }));
    if (threadIdx.x > 0 || threadIdx.y > 0) continue;
    rollouts.returns.data[job] = episode.total;
    atomic_add(*rollouts.steps, episode.steps);
  }
}

template <class Policy, class Env>
void launch_in_threads(Context& context, const Env& env, const Rollouts& rollouts,
                       std::size_t shared_bytes) {
  const auto kernel = play_in_threads<Env, Policy>;
  const std::size_t blocks = std::min(resident_blocks(context, kernel, kWarpThreads, shared_bytes),
                                      ceil_div<std::size_t>(rollouts.jobs(), kWarpThreads));
  kernel<<<static_cast<unsigned>(blocks), kWarpThreads, shared_bytes, stream_of(context)>>>(
      env, rollouts);
}

template <class Env>
void launch_in_blocks(Context& context, const Env& env, const Rollouts& rollouts) {
  // The GPU hands out blocks as others end, which evens out the episodes' lengths.
  constexpr std::size_t kMostBlocks = 1U << 30U;
  const auto blocks = static_cast<unsigned>(std::min(rollouts.jobs(), kMostBlocks));
  const NetworkPlan& plan = rollouts.plan;
  const dim3 threads(kWarpThreads, warps_for(plan));
  const std::size_t shared_bytes =
      (plan.value_words + (block_holds_weights(plan) ? plan.genes : 0)) * sizeof(std::uint32_t);
  play_in_blocks<<<blocks, threads, shared_bytes, stream_of(context)>>>(env, rollouts);
}

template <class Env>
void choose_and_launch(Context& context, const Env& env, const Rollouts& rollouts) {
  using Exact = RegisterPolicy<Env, false>;
  using Fast = RegisterPolicy<Env, true>;
  const NetworkPlan& plan = rollouts.plan;
  if constexpr (Exact::kPossible) {
    if (Exact::fits(plan)) {
      return rollouts.fast_math ? launch_in_threads<Fast>(context, env, rollouts, 0)
                                : launch_in_threads<Exact>(context, env, rollouts, 0);
    }
  }
  // With this many episodes to a network, neighbouring threads read the same weights.
  constexpr std::size_t kSharing = 16;
  const bool sharing = plan.value_words <= TilePolicy::kRoom && rollouts.returns.width >= kSharing;
  if (TilePolicy::holds_weights(plan) || sharing) {
    return launch_in_threads<TilePolicy>(context, env, rollouts, TilePolicy::shared_bytes(plan));
  }
  launch_in_blocks(context, env, rollouts);
}

template <class Env>
void play_on_gpu(Context& context, const Env& env, const Rollouts& rollouts) {
  choose_and_launch(context, env, rollouts);
  check(cudaGetLastError(), "launching episodes");
}

}  // namespace brood::detail
