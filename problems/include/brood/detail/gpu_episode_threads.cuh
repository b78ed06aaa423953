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
struct Seat {
  std::size_t job;
  Episode<Env> episode;
};

/// The live threads from `kept` on hand their seats to idle ones before it, through the block's
/// dynamic shared memory. All threads call it, and it returns whether this one was handed a seat.
template <class Env>
__device__ bool pack(Seat<Env>& seat, bool& live, std::uint32_t kept) {
  __shared__ int waiting;
  auto* seats = reinterpret_cast<Seat<Env>*>(shared_words());
  if (threadIdx.x == 0) waiting = 0;
  __syncthreads();
  // A generator that no step draws from would hold its registers only to be copied here.
  if constexpr (!StepsWith<Env, int, Rng&> && !StepsWith<Env, Controls<Env>, Rng&>)
    seat.episode.rng = Rng(0);
  if (live && threadIdx.x >= kept) seats[atomicAdd(&waiting, 1)] = seat;
  live = live && threadIdx.x < kept;
  __syncthreads();
  const int place = !live && threadIdx.x < kept ? atomicSub(&waiting, 1) - 1 : -1;
  if (place >= 0) seat = seats[place];
  __syncthreads();
  return place >= 0;
}

/// The first `seated` threads of each block start with a job.
template <class Env, class Policy>
__global__ void __launch_bounds__(Policy::kWarps* kWarpThreads, 1)
    play_in_threads(const __grid_constant__ Env env, const __grid_constant__ Rollouts rollouts,
                    std::uint32_t seated) {
  // The whole warp waits while a thread loads, and the whole block while it counts.
  constexpr int kStepsBetweenLoads = 8;
  constexpr int kStepsBetweenCounts = 32;
  // A processor has four schedulers, and is as slow as the one with the most warps.
  constexpr std::uint32_t kRound = 4 * kWarpThreads;

  const std::size_t first_jobs = std::size_t{gridDim.x} * seated;
  Policy policy(rollouts.plan);
  Seat<Env> seat{std::size_t{blockIdx.x} * seated + threadIdx.x, {}};
  bool jobs_left = first_jobs < rollouts.jobs();
  bool starts = threadIdx.x < seated && seat.job < rollouts.jobs();
  bool takes_over = false;
  bool live = false;
  std::uint64_t steps = 0;
  for (std::uint32_t in_use = blockDim.x; in_use > 0;) {
    policy.load(starts || takes_over ? rollouts.genome(seat.job).data() : nullptr);
    if (starts) seat.episode = Episode<Env>(env, rollouts.rng(seat.job));
    const bool plays = live || starts || takes_over;
    live = plays;
#pragma unroll 1
    for (int left = jobs_left ? kStepsBetweenLoads : kStepsBetweenCounts; left > 0 && live; --left)
      live = seat.episode.advance(env, policy.step(seat.episode.inputs(env)));
    if (plays && !live) {
      rollouts.returns.data[seat.job] = seat.episode.total;
      steps += seat.episode.steps;
    }

    starts = takes_over = false;
    if (jobs_left) {
      if (!live) seat.job = first_jobs + atomic_add(*rollouts.jobs_taken, 1);
      starts = !live && seat.job < rollouts.jobs();
      jobs_left = first_jobs + Team().from(0, racy_load(*rollouts.jobs_taken)) < rollouts.jobs();
      continue;
    }
    const auto needed = ceil_div<std::uint32_t>(__syncthreads_count(live ? 1 : 0), kRound) * kRound;
    if constexpr (Policy::template kHandsOver<Seat<Env>>) {
      if (needed > 0 && needed < in_use) takes_over = pack(seat, live, needed);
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
  const auto seated =
      static_cast<std::uint32_t>(std::min<std::size_t>(ceil_div(rollouts.jobs(), blocks), threads));
  kernel<<<static_cast<unsigned>(blocks), threads, warps * warp_bytes, stream_of(context)>>>(
      env, rollouts, seated);
}

}  // namespace brood::detail
