// Checked CUDA calls and the two generic kernels.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <string>

#include <brood/context.hpp>
#include <brood/error.hpp>
#include <brood/team.hpp>

namespace brood::detail {

inline void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    throw Error(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
  }
}

inline cudaStream_t stream_of(Context& context) {
  return static_cast<cudaStream_t>(Engine::backend(context).stream());
}

inline int attribute_of(Context& context, cudaDeviceAttr which) {
  stream_of(context);  // Makes its device current.
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device), "finding the GPU");
  check(cudaDeviceGetAttribute(&value, which, device), "reading the GPU's limits");
  return value;
}

/// How many blocks of `kernel` the whole GPU runs at once.
template <class Kernel>
std::size_t resident_blocks(Context& context, Kernel kernel, unsigned threads,
                            std::size_t shared_bytes) {
  const int processors = attribute_of(context, cudaDevAttrMultiProcessorCount);
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, static_cast<int>(threads),
                                                      shared_bytes),
        "sizing a kernel's grid");
  return static_cast<std::size_t>(processors) * (blocks > 0 ? blocks : 1);
}

/// Lets `kernel` have all of a block's shared memory, and returns the bytes that a launch may add.
template <class Kernel>
std::size_t open_shared_memory(Context& context, Kernel kernel) {
  const int most = attribute_of(context, cudaDevAttrMaxSharedMemoryPerBlockOptin);
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's needs");
  const int bytes = most - static_cast<int>(attributes.sharedSizeBytes);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
        "giving a kernel shared memory");
  return static_cast<std::size_t>(bytes);
}

inline constexpr unsigned kBlockThreads = 128;
inline constexpr unsigned kWarpThreads = 32;

// A thread for each item.
template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    item_kernel(std::size_t count, const __grid_constant__ Body body) {
  const std::size_t item = std::size_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (item < count) body(item);
}

// A warp for each item.
template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    team_kernel(std::size_t count, const __grid_constant__ Body body) {
  // Taken from one lane, it shows the compiler that all agree, which saves registers and guards.
  const std::uint32_t warp = Team().from(0, threadIdx.x / kWarpThreads);
  const std::size_t item = std::size_t{blockIdx.x} * (kBlockThreads / kWarpThreads) + warp;
  if (item < count) body(Team{}, item);
}

template <bool kTeams, class Body>
void launch_on_gpu(Context& context, std::size_t count, const Body& body) {
  if (count == 0) return;
  const std::size_t threads = kTeams ? count * kWarpThreads : count;
  const auto blocks = static_cast<unsigned>(ceil_div<std::size_t>(threads, kBlockThreads));
  if constexpr (kTeams) {
    team_kernel<<<blocks, kBlockThreads, 0, stream_of(context)>>>(count, body);
  } else {
    item_kernel<<<blocks, kBlockThreads, 0, stream_of(context)>>>(count, body);
  }
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace brood::detail
