// The GPU's schedule for episodes in which each thread plays one at a time.
//
// A thread whose episode has ended takes the next job. When none is left, a block packs its live
// episodes into fewer warps, since a warp's step costs the same however few of its threads take it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <brood/detail/environment.hpp>
#include <brood/detail/episode.hpp>
#include <brood/detail/gpu_policies.cuh>

namespace brood::detail {

/// What a thread is playing.
template <class Env>
struct EpisodeSlot {
  std::size_t job;
  Episode<Env> episode;
};

/// The live threads from `kept` on hand their episodes to idle ones before it, through the block's
/// dynamic shared memory. All threads call it, and it returns whether this one was handed an
/// episode.
template <class Env>
__device__ bool pack(EpisodeSlot<Env>& slot, bool& live, std::uint32_t kept) {
  __shared__ int waiting;
  auto* slots = reinterpret_cast<EpisodeSlot<Env>*>(shared_words());
  if (threadIdx.x == 0) waiting = 0;
  __syncthreads();
  // If steps draw no random numbers, clearing the generator frees its registers in the step loop.
  if constexpr (!Stochastic<Env>) slot.episode.rng = Rng(0);
  if (live && threadIdx.x >= kept) slots[atomicAdd(&waiting, 1)] = slot;
  live = live && threadIdx.x < kept;
  __syncthreads();
  const int place = !live && threadIdx.x < kept ? atomicSub(&waiting, 1) - 1 : -1;
  if (place >= 0) slot = slots[place];
  __syncthreads();
  return place >= 0;
}

/// The first `starting` threads of each block start with a job.
template <class Env, class Policy>
__global__ void __launch_bounds__(Policy::kWarps* kWarpThreads, 1)
    play_in_threads(const __grid_constant__ Env env, const __grid_constant__ Rollouts rollouts,
                    std::uint32_t starting) {
  // The whole warp waits while a thread loads, and the whole block while it counts.
  constexpr int kStepsBetweenLoads = 8;
  constexpr int kStepsBetweenCounts = 32;
  // A multiprocessor has four warp schedulers, so packing saves time only in units of four warps.
  constexpr std::uint32_t kRound = 4 * kWarpThreads;

  const std::size_t first_jobs = std::size_t{gridDim.x} * starting;
  Policy policy(rollouts.plan);
  EpisodeSlot<Env> slot{std::size_t{blockIdx.x} * starting + threadIdx.x, {}};
  bool jobs_left = first_jobs < rollouts.jobs();
  bool starts = threadIdx.x < starting && slot.job < rollouts.jobs();
  bool takes_over = false;
  bool live = false;
  std::uint64_t steps = 0;
  for (std::uint32_t in_use = blockDim.x; in_use > 0;) {
    policy.load(starts || takes_over ? rollouts.genome(slot.job).data() : nullptr);
    if (starts) slot.episode = Episode<Env>(env, rollouts.rng(slot.job));
    const bool plays = live || starts || takes_over;
    live = plays;
#pragma unroll 1
    for (int left = jobs_left ? kStepsBetweenLoads : kStepsBetweenCounts; left > 0 && live; --left)
      live = slot.episode.advance(env, policy.step(slot.episode.inputs(env)));
    if (plays && !live) {
      rollouts.returns.data[slot.job] = slot.episode.total;
      steps += slot.episode.steps;
    }

    starts = takes_over = false;
    if (jobs_left) {
      if (!live) slot.job = first_jobs + atomic_add(*rollouts.jobs_taken, 1);
      starts = !live && slot.job < rollouts.jobs();
      jobs_left = first_jobs + Team().from(0, racy_load(*rollouts.jobs_taken)) < rollouts.jobs();
      continue;
    }
    const auto needed = ceil_div<std::uint32_t>(__syncthreads_count(live ? 1 : 0), kRound) * kRound;
    if constexpr (Policy::template kHandsOver<EpisodeSlot<Env>>) {
      if (needed > 0 && needed < in_use) takes_over = pack(slot, live, needed);
    }
    in_use = needed;
  }
  steps = Team().sum(steps);
  if (Team().rank() == 0) atomic_add(*rollouts.steps, steps);
}

template <class Policy, class Env>
void launch_in_threads(Context& context, const Env& env, const Rollouts& rollouts) {
  const auto kernel = play_in_threads<Env, Policy>;
  const std::size_t warp_bytes = Policy::shared_bytes(rollouts.plan);
  const std::size_t processors = attribute_of(context, cudaDevAttrMultiProcessorCount);
  const auto wanted = ceil_div<std::size_t>(rollouts.jobs(), kWarpThreads);
  const std::size_t warps = std::min({std::size_t{Policy::kWarps}, ceil_div(wanted, processors),
                                      open_shared_memory(context, kernel) / warp_bytes});
  const auto threads = static_cast<unsigned>(warps * kWarpThreads);
  // Every processor gets its share, so that the blocks are not quite full and can pack sooner.
  const std::size_t blocks =
      std::min({resident_blocks(context, kernel, threads, warps * warp_bytes), wanted,
                std::max(ceil_div(wanted, warps), processors)});
  const auto starting =
      static_cast<std::uint32_t>(std::min<std::size_t>(ceil_div(rollouts.jobs(), blocks), threads));
  kernel<<<static_cast<unsigned>(blocks), threads, warps * warp_bytes, stream_of(context)>>>(
      env, rollouts, starting);
}

}  // namespace brood::detail
