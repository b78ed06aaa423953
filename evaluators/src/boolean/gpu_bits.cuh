#pragma once

#include <cstdint>

#include <brood/detail/cuda.cuh>

namespace brood::detail::gpu {

BROOD_HD constexpr std::uint32_t row_bytes(std::uint32_t words) {
  return words * kWarpThreads * static_cast<std::uint32_t>(sizeof(std::uint32_t));
}

/// One lane's part of a row. It moves in pieces of up to 16 bytes, next to its neighbours'.
template <int kWords>
class Bits {
 public:
  __device__ std::uint32_t& operator[](int i) {
    return pieces_[i / kPieceWords].words[i % kPieceWords];
  }
  /// Where word `i` of this lane is in the row.
  __device__ static std::uint32_t place(int i) {
    return (i / kPieceWords * kWarpThreads + Team().rank()) * kPieceWords + i % kPieceWords;
  }
  /// `own` points at this lane's first word of the row.
  __device__ void load(const void* own) {
    for (int p = 0; p < kPieces; ++p) pieces_[p] = static_cast<const Piece*>(own)[p * kWarpThreads];
  }
  __device__ void store(void* own) const {
    for (int p = 0; p < kPieces; ++p) static_cast<Piece*>(own)[p * kWarpThreads] = pieces_[p];
  }
  /// A piece at a time, which takes few registers.
  __device__ static void copy(void* to, const void* from) {
#pragma unroll 1
    for (int p = 0; p < kPieces; ++p)
      static_cast<Piece*>(to)[p * kWarpThreads] = static_cast<const Piece*>(from)[p * kWarpThreads];
  }

  /// The majority of two operands and a mask is their "and" or their "or", in one instruction.
  template <bool kInverted>
  __device__ void apply_gate(bool is_or, Bits& other) {
    constexpr int kMajority = 0xE8;
    for (int i = 0; i < kWords; ++i) {
      asm volatile("lop3.b32 %0, %0, %1, %2, %3;"
                   : "+r"((*this)[i])
                   : "r"(other[i]), "r"(is_or ? ~0U : 0), "n"(kMajority ^ (kInverted ? 0xFF : 0)));
    }
  }

 private:
  static constexpr int kPieceWords = kWords < 4 ? kWords : 4;
  static constexpr int kPieces = kWords / kPieceWords;
  struct alignas(kPieceWords * 4) Piece {
    std::uint32_t words[kPieceWords];
  };
  Piece pieces_[kPieces];
};

}  // namespace brood::detail::gpu
