// Blocks sort tiles. Runs then merge: each item counts those of the other runs that come before it.
#include "tile_sort.cuh"

#include <cub/block/block_merge_sort.cuh>
#include <cuda/std/functional>
#include <utility>

namespace brood::detail {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kPerThread = 4;
constexpr unsigned kTile = kThreads * kPerThread;
/// The runs that merge into one.
constexpr unsigned kWays = 8;
constexpr std::uint64_t kLastKey = ~std::uint64_t{0};

__global__ void __launch_bounds__(kThreads)
    sort_tiles(SortPairs from, SortPairs to, unsigned count) {
  using Sort = cub::BlockMergeSort<std::uint64_t, kThreads, kPerThread, std::uint32_t>;
  __shared__ typename Sort::TempStorage room;
  const unsigned first = blockIdx.x * kTile + threadIdx.x * kPerThread;
  std::uint64_t keys[kPerThread];
  std::uint32_t values[kPerThread];
  for (unsigned k = 0; k < kPerThread; ++k) {
    keys[k] = first + k < count ? from.keys[first + k] : kLastKey;
    values[k] = first + k < count ? from.values[first + k] : 0;
  }
  Sort(room).StableSort(keys, values, cuda::std::less<>());
  for (unsigned k = 0; k < kPerThread && first + k < count; ++k) {
    to.keys[first + k] = keys[k];
    to.values[first + k] = values[k];
  }
}

// A low occupancy bound gives the compiler enough registers to issue the loads of all runs at once.
__global__ void __launch_bounds__(kBlockThreads, 4)
    merge_runs(SortPairs from, SortPairs to, unsigned count, unsigned run) {
  const unsigned item = blockIdx.x * kBlockThreads + threadIdx.x;
  if (item >= count) return;
  const std::uint64_t key = from.keys[item];
  const unsigned first = item & ~(kWays * run - 1);
  unsigned reached[kWays];
  for (unsigned k = 0; k < kWays; ++k) reached[k] = first + k * run;
  const auto advance = [&](unsigned step) {
    std::uint64_t keys[kWays];
    for (unsigned k = 0; k < kWays; ++k) keys[k] = from.keys[min(reached[k] + step, count) - 1];
    for (unsigned k = 0; k < kWays; ++k) {
      const unsigned other = reached[k] + step - 1;
      if (other < item ? keys[k] <= key : keys[k] < key && other < count) reached[k] += step;
    }
  };
  for (unsigned step = run / 2; step > 0; step /= 2) advance(step);
  advance(1);
  unsigned place = first;
  for (unsigned k = 0; k < kWays; ++k) place += reached[k] - (first + k * run);
  to.keys[place] = key;
  to.values[place] = from.values[item];
}

}  // namespace

void tile_sort(SortPairs pairs, SortPairs spare, unsigned count, cudaStream_t stream) {
  if (count == 0) return;
  // The merges alternate between two buffers, so the start is chosen for the last to end in
  // `pairs`.
  SortPairs sorted = pairs;
  for (unsigned run = kTile; run < count; run *= kWays) std::swap(sorted, spare);
  sort_tiles<<<ceil_div(count, kTile), kThreads, 0, stream>>>(pairs, sorted, count);
  for (unsigned run = kTile; run < count; run *= kWays) {
    merge_runs<<<ceil_div(count, kBlockThreads), kBlockThreads, 0, stream>>>(sorted, spare, count,
                                                                             run);
    std::swap(sorted, spare);
  }
  check(cudaGetLastError(), "sorting");
}

}  // namespace brood::detail
