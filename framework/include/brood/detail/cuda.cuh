// Checked CUDA calls and the two generic kernels.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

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

/// Also makes it the current one.
inline int device_of(Context& context) {
  stream_of(context);
  int device = 0;
  check(cudaGetDevice(&device), "finding the GPU");
  return device;
}

inline int attribute_of(Context& context, cudaDeviceAttr which) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, device_of(context)), "reading the GPU's limits");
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
/// Each thread asks the driver once for a kernel and a GPU.
template <class Kernel>
std::size_t open_shared_memory(Context& context, Kernel kernel) {
  thread_local std::map<std::pair<Kernel, int>, std::size_t> opened;
  std::size_t& bytes = opened[{kernel, device_of(context)}];
  if (bytes > 0) return bytes;
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), "reading a kernel's needs");
  const int room = attribute_of(context, cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                   static_cast<int>(attributes.sharedSizeBytes);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, room),
        "giving a kernel shared memory");
  return bytes = static_cast<std::size_t>(room);
}

inline constexpr unsigned kBlockThreads = 128;
inline constexpr unsigned kWarpThreads = 32;

// A thread for each item.
template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    item_kernel(std::size_t count, const __grid_constant__ Body body) {
  const std::size_t item = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (item < count) body(item);
}

// A warp for each item.
template <class Body>
__global__ void __launch_bounds__(kBlockThreads)
    team_kernel(std::size_t count, const __grid_constant__ Body body) {
  // Broadcasting it from lane 0 tells the compiler that it is warp-uniform, which saves registers.
  const std::uint32_t warp = Team().from(0, threadIdx.x / kWarpThreads);
  const std::size_t item = std::size_t{blockIdx.x} * (kBlockThreads / kWarpThreads) + warp;
  if (item < count) body(Team{}, item);
}

template <bool kTeams, class Body>
void launch_on_gpu(Context& context, std::size_t count, const Body& body) {
  if (count == 0) return;
  const std::size_t threads = kTeams ? count * kWarpThreads : count;
  // Few items go in small blocks, which reach more of the processors and their caches.
  constexpr std::size_t kFewItems = 1U << 15U;
  const unsigned block = !kTeams && count < kFewItems ? 2 * kWarpThreads : kBlockThreads;
  const auto blocks = static_cast<unsigned>(ceil_div<std::size_t>(threads, block));
  if constexpr (kTeams) {
    team_kernel<<<blocks, block, 0, stream_of(context)>>>(count, body);
  } else {
    item_kernel<<<blocks, block, 0, stream_of(context)>>>(count, body);
  }
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace brood::detail
