// A warp computes a tile of a matrix product on the tensor cores. A lane's operands and results are
// quads, so each moves in one 16-byte access, and none meets a bank conflict.
#pragma once

#include <brood/detail/q_program.hpp>
#include <brood/detail/quad.cuh>

namespace brood::detail {

/// Lane 4 g + t has row g of the quads of 2 by 2 atoms, and one quad in each column of atoms.
struct alignas(8) TileLane {
  int rank;
  /// The atom of the left factor and the results, and that of the right factor.
  int row;
  int column;
  /// Its quad within an atom of each factor. The first is also that of its first result.
  int left;
  int right;
  /// That of its first result, transposed.
  int transposed;

  __device__ static TileLane of(int rank) {
    const int g = rank / 4;
    const int t = rank % 4;
    return {rank,
            g >> 2,
            g & 1,
            quad_in_atom(g & 3, t),
            quad_in_atom(t, g >> 1 ^ (g & 1)),
            quad_in_atom(t, g & 3)};
  }
};

/// A tile is `kSide` by `kSide` blocks of 2 by 2 atoms. It may lack its last row or column of
/// atoms.
template <int kSide>
class WarpTile {
 public:
  __device__ WarpTile(const QJob& job, const TileLane& lane) : job_(job), lane_(lane) {}

  /// `left` and `right` are the first quads of the job's factors. A wide tile needs `tf32`.
  __device__ __forceinline__ void multiply(const Quad* left, const Quad* right, bool tf32) {
    if (kSide > 1 || tf32) {
      on_tensor_cores(left, right);
    } else {
      in_floats(left, right);
    }
  }

  /// Calls `visit(sums, quad)` for each quad of the results, in a matrix that starts at `first`.
  /// With `transposed`, that has the same atoms, but each of them transposed.
  template <class Target, class Visit>
  __device__ __forceinline__ void for_each(Target* first, bool transposed, Visit visit) {
    const QMatrix results = job_.tile.results;
    const int quad = transposed ? lane_.transposed : lane_.left;
    const int row = lane_.row * results.down;
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      Target* own = beyond(
          first, (row + half * results.across) * kAtomQuads + (quad ^ half * (transposed ? 4 : 1)));
#pragma unroll
      for (int i = 0; i < kSide; ++i) {
#pragma unroll
        for (int j = 0; j < kSide; ++j) {
          Target* target =
              i + j == 0 ? own : beyond<2 * kAtomQuads>(own, i * results.down + j * results.across);
          if ((kSide > i + 1 || 2 * i + lane_.row <= last_row()) &&
              (2 * j + half < 2 * kSide - 1 || 2 * j + half <= last_column()))
            visit(sums_[i][j][half], target);
        }
      }
    }
  }
  /// Also visits those beyond the matrix.
  template <class Visit>
  __device__ __forceinline__ void for_all(Visit visit) {
#pragma unroll
    for (int i = 0; i < 2 * kSide * kSide; ++i) visit(sums_[i / 2 / kSide][i / 2 % kSide][i % 2]);
  }

 private:
  [[nodiscard]] __device__ int last_row() const { return job_.last_row; }
  [[nodiscard]] __device__ int last_column() const { return job_.last_column; }

  /// Beyond a matrix's last atom, that one is read again.
  [[nodiscard]] __device__ int left_atom(int row) const {
    return min(row, last_row()) * job_.tile.left.down * kAtomQuads;
  }
  [[nodiscard]] __device__ int right_atom(int column) const {
    return min(column, last_column()) * job_.tile.right.across * kAtomQuads;
  }

  __device__ __forceinline__ void on_tensor_cores(const Quad* left, const Quad* right) {
    const Quad* lefts[kSide];
    const Quad* rights[kSide];
#pragma unroll
    for (int i = 0; i < kSide; ++i) {
      lefts[i] = beyond(left, left_atom(2 * i + lane_.row) + lane_.left);
      rights[i] = beyond(right, right_atom(2 * i + lane_.column) + lane_.right);
    }
    constexpr int kAhead = QJob::atoms_ahead(kSide > 1);
    const int depth = job_.depth;
#pragma unroll 1
    for (int left_over = depth; left_over >= kAhead; left_over -= kAhead)
      add_atoms<kAhead>(lefts, rights);
    if constexpr (kSide == 1) {
      if ((depth & 4) != 0) add_atoms<4>(lefts, rights);
      if ((depth & 2) != 0) add_atoms<2>(lefts, rights);
    }
    if ((depth & 1) != 0) add_atoms<1>(lefts, rights);
  }

  template <int kAtoms>
  __device__ __forceinline__ void add_atoms(const Quad* (&lefts)[kSide],
                                            const Quad* (&rights)[kSide]) {
    Quad left[kAtoms][kSide];
    Quad right[kAtoms][kSide];
#pragma unroll
    for (int k = 0; k < kAtoms; ++k) {
#pragma unroll
      for (int i = 0; i < kSide; ++i) {
        left[k][i] = *lefts[i];
        right[k][i] = *rights[i];
        lefts[i] = beyond<kAtomQuads>(lefts[i], job_.tile.left.across);
        rights[i] = beyond<kAtomQuads>(rights[i], job_.tile.right.down);
      }
    }
    // This keeps the compiler from sinking each load to its use.
    if (kAtoms > 1) __syncwarp();
    // A narrow tile has too few sums to keep the tensor cores busy, so it takes two sets.
    constexpr bool kTwice = kSide == 1 && kAtoms > 2;
    Quad odd[2]{};
#pragma unroll
    for (int k = 0; k < kAtoms; ++k) {
#pragma unroll
      for (int i = 0; i < kSide * kSide; ++i) {
        add_block(left[k][i / kSide], right[k][i % kSide],
                  kTwice && k % 2 == 1 ? odd : sums_[i / kSide][i % kSide]);
      }
    }
    for (int half = 0; half < 2 && kTwice; ++half) sums_[0][0][half] += odd[half];
  }

  __device__ __forceinline__ static void add_block([[maybe_unused]] const Quad& left,
                                                   [[maybe_unused]] const Quad& right,
                                                   [[maybe_unused]] Quad (&sums)[2]) {
#if __CUDA_ARCH__ >= 800
    const auto a = [&](int i) { return __float_as_uint(left.at[i]); };
    const auto b = [&](int i) { return __float_as_uint(right.at[i]); };
#pragma unroll
    for (int j = 0; j < 4; j += 2) {
      asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, "
          "{%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(sums[0].at[j]), "+f"(sums[1].at[j]), "+f"(sums[0].at[j + 1]),
            "+f"(sums[1].at[j + 1])
          : "r"(a(0)), "r"(a(1)), "r"(a(2)), "r"(a(3)), "r"(b(j)), "r"(b(j + 1)));
    }
#endif
  }

  __device__ __forceinline__ void in_floats(const Quad* left, const Quad* right) {
    const int g = lane_.rank >> 2;
    const int t = lane_.rank & 3;
    left += left_atom(lane_.row);
#pragma unroll 1
    for (std::uint32_t atom = 0; atom < job_.depth; ++atom) {
#pragma unroll 2
      for (int k = 0; k < 4; ++k) {
        const Quad a = left[quad_in_atom(g & 3, k)];
        for (int half = 0; half < 2; ++half) {
          const Quad b = right[right_atom(half) + quad_in_atom(k, t ^ half)];
          for (int i = 0; i < 4; ++i) {
            float& sum = sums_[0][0][half].at[i];
            sum = fmaf(a.at[2 + i % 2], b.at[i | 1], fmaf(a.at[i % 2], b.at[i & 2], sum));
          }
        }
      }
      left += job_.tile.left.across * kAtomQuads;
      right += job_.tile.right.down * kAtomQuads;
    }
  }

  QJob job_;
  TileLane lane_;
  Quad sums_[kSide][kSide][2]{};
};

}  // namespace brood::detail
