// The GPU's schedule for episodes in which each crew of threads plays one at a time.
//
// A crew whose episode has ended takes the next job. When none is left, a block packs its live
// episodes into fewer warps, since a warp's step costs the same however few of its threads take it.
//
// A policy holds a crew's network. The whole warp calls its load(genome), which also starts a
// sequence, and a crew that keeps its network passes null. So it does step(input, genome, live),
// which gives live crews a function for the outputs. A block has up to kWarps warps, and each of
// those takes shared_bytes().
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <brood/detail/environment.hpp>
#include <brood/detail/episode.hpp>
#include <brood/detail/network_schedules.cuh>

namespace brood::detail {

/// Neighbouring threads of a warp that share a network's neurons. Each steps the environment for
/// itself, which costs less than passing the state around.
struct Crew {
  /// They are 2 to this power.
  std::uint32_t shift = 0;

  static Crew of_at_least(std::uint32_t threads) {
    return {static_cast<std::uint32_t>(std::bit_width(std::min(threads, kWarpThreads) - 1))};
  }

  [[nodiscard]] BROOD_HD std::uint32_t size() const { return 1U << shift; }
  [[nodiscard]] BROOD_HD std::uint32_t in_warp() const { return kWarpThreads >> shift; }
  /// In the block.
  [[nodiscard]] __device__ std::uint32_t number() const { return threadIdx.x >> shift; }
  [[nodiscard]] __device__ std::uint32_t rank() const { return threadIdx.x & (size() - 1); }
  /// The lane of its first thread.
  [[nodiscard]] __device__ std::uint32_t leader() const { return Team().rank() - rank(); }
  /// A bit for the leader of each of the warp's crews that votes.
  [[nodiscard]] __device__ std::uint32_t leaders(bool vote) const {
    return __ballot_sync(~0U, vote && rank() == 0 ? 1 : 0);
  }

  /// The whole warp calls it.
  [[nodiscard]] __device__ float sum(float term) const {
#pragma unroll 1
    for (std::uint32_t gap = size() / 2; gap > 0; gap /= 2)
      term += __shfl_xor_sync(~0U, term, static_cast<int>(gap));
    return term;
  }
};

/// What a crew is playing.
template <class Env>
struct EpisodeSlot {
  std::size_t job;
  Episode<Env> episode;
};

/// The live threads from `kept` on hand their episodes to idle ones before it, through the block's
/// dynamic shared memory. All threads call it, and it returns whether this one was handed an
/// episode.
template <class Env>
__device__ bool pack(EpisodeSlot<Env>& slot, bool& live, std::uint32_t kept, Crew crew) {
  __shared__ int waiting;
  auto* slots = reinterpret_cast<EpisodeSlot<Env>*>(shared_words());
  if (threadIdx.x == 0) waiting = 0;
  __syncthreads();
  // If steps draw no random numbers, clearing the generator frees its registers in the step loop.
  if constexpr (!Stochastic<Env>) slot.episode.rng = Rng(0);
  if (live && threadIdx.x >= kept && crew.rank() == 0) slots[atomicAdd(&waiting, 1)] = slot;
  live = live && threadIdx.x < kept;
  __syncthreads();
  const bool takes = !live && threadIdx.x < kept && crew.rank() == 0;
  const int place = Team().from(crew.leader(), takes ? atomicSub(&waiting, 1) - 1 : -1);
  if (place >= 0) slot = slots[place];
  __syncthreads();
  return place >= 0;
}

/// The whole warp plays up to `steps` steps. Returns whether this crew's episode goes on.
template <class Env, class Policy>
__device__ __forceinline__ bool play_steps(const Env& env, const Rollouts& rollouts, Policy& policy,
                                           EpisodeSlot<Env>& slot, bool live, int steps) {
  const auto genome = [&] { return rollouts.genome(slot.job).data(); };
  if (__any_sync(~0U, static_cast<int>(live)) == 0) return false;
#pragma unroll 1
  for (; steps > 0; --steps) {
    const auto outputs = policy.step(slot.episode.inputs(env), genome, live);
    if (live) live = slot.episode.advance(env, outputs);
  }
  return live;
}

/// The whole warp calls it, and a thread `reports` an episode that has ended.
template <class Env>
__device__ __forceinline__ void report(const Rollouts& rollouts, const EpisodeSlot<Env>& slot,
                                       bool reports) {
  if (__any_sync(~0U, static_cast<int>(reports)) == 0) return;
  if (reports) rollouts.returns.data[slot.job] = slot.episode.total;
  const auto steps = Team().sum<std::uint64_t>(reports ? slot.episode.steps : 0);
  if (Team().rank() == 0) atomic_add(*rollouts.steps, steps);
}

/// The first `starting` crews of each block start with a job.
template <class Env, class Policy>
__global__ void __launch_bounds__(Policy::kWarps* kWarpThreads, 1)
    play_in_threads(const __grid_constant__ Env env, const __grid_constant__ Rollouts rollouts,
                    Crew crew, std::uint32_t starting) {
  // The whole warp waits while a crew loads, and the whole block while it counts.
  constexpr int kStepsBetweenLoads = 8;
  constexpr int kStepsBetweenCounts = 32;
  // A multiprocessor has four warp schedulers, so packing saves time only in units of four warps.
  constexpr std::uint32_t kRound = 4 * kWarpThreads;

  const std::size_t first_jobs = std::size_t{gridDim.x} * starting;
  Policy policy(rollouts, crew);
  EpisodeSlot<Env> slot{std::size_t{blockIdx.x} * starting + crew.number(), {}};
  bool jobs_left = first_jobs < rollouts.jobs();
  bool starts = crew.number() < starting && slot.job < rollouts.jobs();
  bool is_new = true;
  bool takes_over = false;
  bool live = false;
  for (std::uint32_t in_use = blockDim.x; in_use > 0;) {
    policy.load(starts || takes_over ? rollouts.genome(slot.job).data() : nullptr);
    // A crew that never plays still observes a state.
    if (std::exchange(is_new, false) || starts)
      slot.episode = Episode<Env>(env, rollouts.rng(starts ? slot.job : 0));
    const bool plays = live || starts || takes_over;
    live = play_steps(env, rollouts, policy, slot, plays,
                      jobs_left ? kStepsBetweenLoads : kStepsBetweenCounts);
    report(rollouts, slot, plays && !live && crew.rank() == 0);

    starts = takes_over = false;
    if (jobs_left) {
      if (!live && crew.rank() == 0) slot.job = first_jobs + atomic_add(*rollouts.jobs_taken, 1);
      slot.job = Team().from(crew.leader(), slot.job);
      starts = !live && slot.job < rollouts.jobs();
      jobs_left = first_jobs + Team().from(0, racy_load(*rollouts.jobs_taken)) < rollouts.jobs();
      continue;
    }
    const auto needed = ceil_div<std::uint32_t>(__syncthreads_count(live ? 1 : 0), kRound) * kRound;
    if constexpr (Policy::template kHandsOver<EpisodeSlot<Env>>) {
      if (needed > 0 && needed < in_use) takes_over = pack(slot, live, needed, crew);
    }
    in_use = needed;
  }
}

template <class Policy, class Env>
void launch_in_threads(Context& context, const Env& env, const Rollouts& rollouts, Crew crew) {
  const auto kernel = play_in_threads<Env, Policy>;
  const std::size_t warp_bytes = Policy::shared_bytes(rollouts.plan, crew);
  const std::size_t processors = attribute_of(context, cudaDevAttrMultiProcessorCount);
  const auto wanted = ceil_div<std::size_t>(rollouts.jobs(), crew.in_warp());
  const std::size_t warps = std::min({std::size_t{Policy::kWarps}, ceil_div(wanted, processors),
                                      open_shared_memory(context, kernel) / warp_bytes});
  const auto threads = static_cast<unsigned>(warps * kWarpThreads);
  // Every processor gets its share, so that the blocks are not quite full and can pack sooner.
  const std::size_t blocks =
      std::min({resident_blocks(context, kernel, threads, warps * warp_bytes), wanted,
                std::max(ceil_div(wanted, warps), processors)});
  const auto starting = static_cast<std::uint32_t>(
      std::min<std::size_t>(ceil_div(rollouts.jobs(), blocks), warps * crew.in_warp()));
  kernel<<<static_cast<unsigned>(blocks), threads, warps * warp_bytes, stream_of(context)>>>(
      env, rollouts, crew, starting);
}

}  // namespace brood::detail
