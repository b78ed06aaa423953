// Sharing by CUDA Dynamic Parallelism, which needs -rdc=true. When an agent's episode ends it
// launches a child kernel and plays on, so each episode has a trajectory of its own.
//
// An agent is a block of one thread. The lanes of a warp would wait for each other, and they hang
// if they launch at different times.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <brood/detail/agent.hpp>
#include <brood/detail/cuda.cuh>

namespace brood::detail {

// The kernels are templates so that each environment's source has its own.

/// Past its pool of pending launches CUDA drops them, and tells only the thread that launched.
__device__ inline bool launched(const Round& round) {
  if (cudaGetLastError() == cudaSuccess) return true;
  atomic_add(round.counts->refused_launches, 1);
  return false;
}

/// The visit's reward has been replaced by its return.
__device__ inline void publish_step(const Round& round, const PlayedEpisode& walk,
                                    std::uint32_t step) {
  const Visit made = round.trajectories.visit(walk.slot, step);
  if ((made.entry & Visit::kRepeat) == 0) round.table.publish(made.entry, made.reward);
}

template <class Env>
__global__ void publish_steps(Round round, PlayedEpisode walk) {
  const std::uint32_t step = blockIdx.x * blockDim.x + threadIdx.x;
  if (step < walk.length) publish_step(round, walk, step);
}

template <class Env>
__global__ void share_walk(Round round, PlayedEpisode walk) {
  if (round.sharing == Sharing::async) return share(round, walk);
  round.trajectories.unwind(walk.slot, walk.length, walk.rest, round.gamma,
                            [&](std::uint32_t step, std::uint32_t /*entry*/, float value) {
                              round.trajectories.visit(walk.slot, step).reward = value;
                            });
  publish_steps<Env>
      <<<ceil_div(walk.length, kWarpThreads), kWarpThreads, 0, cudaStreamFireAndForget>>>(round,
                                                                                          walk);
  if (launched(round)) return;
  for (std::uint32_t step = 0; step < walk.length; ++step) publish_step(round, walk, step);
}

template <class Env>
__global__ void play_and_launch(const __grid_constant__ Env env,
                                const __grid_constant__ Round round) {
  Agent agent(env, round);
  for (std::size_t episode = blockIdx.x; episode < round.episodes; episode += round.agents) {
    const PlayedEpisode walk = agent.walk(episode, episode);
    share_walk<Env><<<1, 1, 0, cudaStreamFireAndForget>>>(round, walk);
    if (!launched(round)) share(round, walk);
  }
  agent.report();
}

template <class Env>
struct GpuAsyncSharing {
  static void reserve(Context& context, std::size_t launches) {
    context.synchronize();
    check(cudaDeviceSetLimit(cudaLimitDevRuntimePendingLaunchCount, launches),
          "making room for child kernels");
  }

  static void play(Context& context, const Env& env, const Round& round) {
    const auto blocks = static_cast<unsigned>(std::min(round.agents, round.episodes));
    play_and_launch<<<blocks, 1, 0, stream_of(context)>>>(env, round);
    check(cudaGetLastError(), "launching agents");
  }
};

}  // namespace brood::detail
