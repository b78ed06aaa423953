// A warp's rows: each lane has every 32nd, in registers. In a tile a lane's rows lie in fours.
#pragma once

#include <cstdint>

#include "fit_plan.hpp"

namespace brood::detail::real {

/// As Fitter asks.
struct GpuLanes {
  static constexpr unsigned kOwn = kFitTile / kLanes;
  static constexpr std::uint32_t kSpareTiles = 0;

  struct Values {
    __device__ float& operator[](std::size_t k) { return at[k]; }
    __device__ float operator[](std::size_t k) const { return at[k]; }
    float at[kOwn];
  };
  using Results = Values;

  template <class Body>
  __device__ __forceinline__ static void each(Body body) {
#pragma unroll
    for (unsigned k = 0; k < kOwn; ++k) body(k);
  }
  __device__ static std::uint32_t row_of(std::size_t own) {
    return lane() + kLanes * static_cast<std::uint32_t>(own);
  }
  __device__ static Values read(const float* column) {
    Values values;
    each([&](unsigned k) { values[k] = __ldg(column + lane() + kLanes * k); });
    return values;
  }
  __device__ static Values load(const float* tile) {
    Values values;
#pragma unroll
    for (unsigned k = 0; k < kOwn; k += 4) {
      const float4 four = reinterpret_cast<const float4*>(tile)[lane() + k / 4 * kLanes];
      values[k] = four.x;
      values[k + 1] = four.y;
      values[k + 2] = four.z;
      values[k + 3] = four.w;
    }
    return values;
  }
  __device__ static Results results(float* /*tile*/) { return {}; }
  __device__ static void store(const Values& values, float* tile) {
#pragma unroll
    for (unsigned k = 0; k < kOwn; k += 4) {
      reinterpret_cast<float4*>(tile)[lane() + k / 4 * kLanes] = {values[k], values[k + 1],
                                                                  values[k + 2], values[k + 3]};
    }
  }
  __device__ static Function fastest(Function function, const Values& /*a*/) { return function; }

  /// Adds the dot product of each pair of `count` tiles to a packed triangle, 4 by 4 at a time.
  __device__ __forceinline__ static void add_products(const float* tiles, std::uint32_t count,
                                                      double* triangle) {
    const auto tile = [&](std::uint32_t i) { return load(tiles + min(i, count - 1) * kFitTile); };
    for (std::uint32_t i = 0; i < count; i += 4) {
      const Values left[4]{tile(i), tile(i + 1), tile(i + 2), tile(i + 3)};
      for (std::uint32_t j = 0; j <= i; j += 4) {
        float sums[16];
#pragma unroll
        for (unsigned y = 0; y < 4; ++y) {
          const Values right = tile(j + y);
#pragma unroll
          for (unsigned x = 0; x < 4; ++x) sums[4 * x + y] = dot(left[x], right);
        }
        const float total = add_lanes(sums);
        const std::uint32_t x = i + lane() / 8;
        const std::uint32_t y = j + lane() / 2 % 4;
        if (lane() % 2 == 0 && x < count && y <= x) triangle[packed(x, y)] += total;
      }
    }
  }

 private:
  __device__ static unsigned lane() { return threadIdx.x % kLanes; }

  __device__ __forceinline__ static float dot(const Values& a, const Values& b) {
    float sum = a[0] * b[0];
#pragma unroll
    for (unsigned k = 1; k < kOwn; ++k) sum += a[k] * b[k];
    return sum;
  }

  /// Gives lanes 2k and 2k + 1 the total of all lanes' `sums[k]`. At each step a lane keeps one
  /// half of its sums and hands over the other, which takes a fifth of the shuffles.
  template <unsigned kHalf = 8>
  __device__ __forceinline__ static float add_lanes(const float (&sums)[2 * kHalf]) {
    const bool upper = (lane() & 2 * kHalf) != 0;
    float kept[kHalf];
#pragma unroll
    for (unsigned k = 0; k < kHalf; ++k) {
      const float low = sums[k];
      const float high = sums[k + kHalf];
      kept[k] = (upper ? high : low) + __shfl_xor_sync(~0U, upper ? low : high, 2 * kHalf);
    }
    if constexpr (kHalf > 1) {
      return add_lanes<kHalf / 2>(kept);
    } else {
      return kept[0] + __shfl_xor_sync(~0U, kept[0], 1);
    }
  }
};

}  // namespace brood::detail::real
