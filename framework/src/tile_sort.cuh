// A stable sort in a few launches, for populations on which a radix sort's twenty would mostly
// wait.
#pragma once

#include <cstdint>

#include <brood/detail/cuda.cuh>

namespace brood::detail {

inline constexpr std::size_t kMaxTileSort = 1U << 17U;

struct SortPairs {
  std::uint64_t* keys;
  std::uint32_t* values;
};

/// `spare` has room for as many as `pairs`.
void tile_sort(SortPairs pairs, SortPairs spare, unsigned count, cudaStream_t stream);

}  // namespace brood::detail
