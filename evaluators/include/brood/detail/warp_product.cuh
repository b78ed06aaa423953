// A warp computes a tile of a matrix product, 16 rows by up to 32 columns. Lane 4 g + t holds rows
// g and g + 8, and of every 8 columns the two from 2 t on, as the tensor cores want it.
#pragma once

#include <cstdint>

#include <brood/detail/cuda.cuh>

namespace brood::detail {

inline constexpr int kTileRows = 16;
inline constexpr int kTileColumns = 32;

/// Row i of the left factor, or column i of the right one, has its kth term at
/// `first[i * across + k * along]`.
struct Factor {
  const float* first;
  int across;
  int along;
};

struct WarpProduct {
  /// From this many terms on, the factors are seldom in shared memory, so more loads are kept in
  /// flight.
  static constexpr int kDeep = 128;

  Factor left;
  Factor right;
  /// Both are multiples of 8.
  int columns;
  int depth;

  /// Calls `finish(row, column, sums)` with the sums of that column and the next: each `finish` for
  /// the whole tile in turn, so that loads need not wait for stores. `kPaired` says that the terms
  /// of both factors lie side by side, so that one load can bring two.
  template <bool kPaired, class... Finish>
  __device__ __forceinline__ void compute(bool tf32, Finish... finish) const {
    const int g = static_cast<int>(threadIdx.x % kWarpThreads / 4);
    const int t = static_cast<int>(threadIdx.x % 4);
    Sums sums{};
    if (!tf32 || !kHasTf32) {
      in_floats(g, t, sums);
    } else if (columns == 8) {
      on_tensor_cores<kPaired, 1>(g, t, sums);
    } else if (!kPaired && columns == 16) {
      on_tensor_cores<kPaired, 2>(g, t, sums);
    } else {
      on_tensor_cores<kPaired, kStrips>(g, t, sums);
    }
    (visit(g, t, sums, finish), ...);
  }

 private:
#if __CUDA_ARCH__ >= 800
  static constexpr bool kHasTf32 = true;
#else
  static constexpr bool kHasTf32 = false;
#endif
  static constexpr int kStrips = kTileColumns / 8;
  using Sums = float2[kStrips][2];

  template <class Finish>
  __device__ __forceinline__ void visit(int g, int t, Sums& sums, Finish finish) const {
#pragma unroll
    for (int j = 0; j < kStrips; ++j) {
      if (8 * j >= columns) break;
      finish(g, 8 * j + 2 * t, sums[j][0]);
      finish(g + 8, 8 * j + 2 * t, sums[j][1]);
    }
  }

  /// Two of the 8 terms from `k` on. Both factors take the terms in the same order, which is all
  /// that matters.
  template <bool kPaired>
  __device__ __forceinline__ static float2 terms(const Factor& factor, int i, int k, int t) {
    const float* line = factor.first + i * factor.across;
    if (kPaired) return *reinterpret_cast<const float2*>(line + k + 2 * t);
    return {line[(k + t) * factor.along], line[(k + t + 4) * factor.along]};
  }
  /// Rounds to TF32, since the tensor cores would truncate.
  __device__ __forceinline__ static std::uint32_t rounded(float term) {
    constexpr std::uint32_t kHalfPlace = 0x1000;
    return __float_as_uint(term) + kHalfPlace;
  }

  template <bool kPaired, int kCount>
  __device__ __forceinline__ void on_tensor_cores(int g, int t, Sums& sums) const {
    constexpr int kAhead = kCount == kStrips ? 4 : 8;
    int k = 0;
    if (!kPaired && (depth >= kDeep || kCount < kStrips)) {
#pragma unroll 1
      for (; k + 8 * kAhead <= depth; k += 8 * kAhead)
        add_steps<kPaired, kCount, kAhead>(g, t, k, sums);
    }
#pragma unroll 4
    for (; k < depth; k += 8) add_steps<kPaired, kCount, 1>(g, t, k, sums);
  }

  /// A step is 8 terms.
  template <bool kPaired, int kCount, int kSteps>
  __device__ __forceinline__ void add_steps(int g, int t, int k,
                                            [[maybe_unused]] Sums& sums) const {
    [[maybe_unused]] float2 own[kSteps][2];
    [[maybe_unused]] float2 others[kSteps][kCount];
#pragma unroll
    for (int step = 0; step < kSteps; ++step) {
      own[step][0] = terms<kPaired>(left, g, k + 8 * step, t);
      own[step][1] = terms<kPaired>(left, g + 8, k + 8 * step, t);
      // A narrow tile repeats its first strip. A branch here would hold back the loads.
#pragma unroll
      for (int j = 0; j < kCount; ++j)
        others[step][j] = terms<kPaired>(right, 8 * j < columns ? 8 * j + g : g, k + 8 * step, t);
    }
#if __CUDA_ARCH__ >= 800
    // This keeps the compiler from sinking each load to its use.
    if (kSteps > 1) __syncwarp();
#pragma unroll
    for (int i = 0; i < kSteps * kCount; ++i) {
      const auto [upper, lower] = own[i / kCount];
      const float2 other = others[i / kCount][i % kCount];
      float2(&sum)[2] = sums[i % kCount];
      asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, "
          "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sum[0].x), "+f"(sum[0].y), "+f"(sum[1].x), "+f"(sum[1].y)
          : "r"(rounded(upper.x)), "r"(rounded(lower.x)), "r"(rounded(upper.y)),
            "r"(rounded(lower.y)), "r"(rounded(other.x)), "r"(rounded(other.y)));
    }
#endif
  }

  __device__ __forceinline__ void in_floats(int g, int t, Sums& sums) const {
#pragma unroll 1
    for (int k = 0; k < depth; ++k) {
#pragma unroll
      for (int j = 0; j < kStrips; ++j) {
        if (8 * j >= columns) break;
        const float* others = right.first + (8 * j + 2 * t) * right.across + k * right.along;
        for (int half = 0; half < 2; ++half) {
          const float own = left.first[(g + 8 * half) * left.across + k * left.along];
          sums[j][half] = {fmaf(own, others[0], sums[j][half].x),
                           fmaf(own, others[right.across], sums[j][half].y)};
        }
      }
    }
  }
};

}  // namespace brood::detail
