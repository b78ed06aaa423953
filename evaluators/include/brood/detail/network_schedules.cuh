// The ways in which a block shares out a layer. Its threads are (32, warps).
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <brood/detail/cuda.cuh>
#include <brood/detail/network_run.hpp>

namespace brood::detail {

inline constexpr std::size_t kDefaultSharedBytes = std::size_t{48} << 10U;
inline constexpr std::size_t kSharedAlignment = 16;

/// The block's dynamic shared memory.
__device__ inline std::uint32_t* shared_words() {
  extern __shared__ __align__(kSharedAlignment) std::uint32_t network_words[];
  return network_words;
}

/// A warp for each group of 32 neurons, up to a limit past which more are no faster.
inline unsigned warps_for(const NetworkPlan& plan) {
  constexpr unsigned kMaxWarps = 8;
  return std::min(ceil_div(plan.widest, 32U), kMaxWarps);
}

/// Each lane has a case of its own, and the warps take turns at the neurons.
struct WarpSchedule : SerialSchedule {
  __device__ static std::uint32_t member() { return threadIdx.y; }
  __device__ static std::uint32_t members() { return blockDim.y; }
  __device__ static void sync() { __syncthreads(); }
};

/// The whole block has one case, and each thread a neuron.
struct BlockSchedule : WarpSchedule {
  static constexpr std::uint32_t kAbreast = kWarpThreads;

  __device__ static std::uint32_t thread_in_worker() { return threadIdx.x; }
  __device__ static std::uint32_t merge(std::uint32_t bits) {
    return __ballot_sync(~0U, bits != 0 ? 1 : 0);
  }
};

}  // namespace brood::detail
