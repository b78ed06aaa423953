// The unit in which a learner's numbers move, and its three encodings.
#pragma once

#include <cstdint>

#include <brood/detail/cuda.cuh>
#include <brood/detail/gpu_q_layout.hpp>

namespace brood::detail {

/// Two columns of two floats.
struct alignas(kQuadBytes) Quad {
  float at[4];

  __device__ Quad& operator+=(const Quad& other) {
    for (int i = 0; i < 4; ++i) at[i] += other.at[i];
    return *this;
  }
  [[nodiscard]] __device__ float squares() const {
    return fmaf(at[0], at[0], at[1] * at[1]) + fmaf(at[2], at[2], at[3] * at[3]);
  }
  [[nodiscard]] __device__ Quad transposed() const { return {at[0], at[2], at[1], at[3]}; }
};

/// `count` steps of `kQuads` on. With a signed count it would take twice the instructions.
template <int kQuads = 1, class Target>
__device__ __forceinline__ Target* beyond(Target* first, std::uint32_t count) {
  return first + std::size_t{count} * kQuads;
}

/// A quad's place in its atom. With this swizzle, two rows of quads are in different banks, and so
/// are two columns.
__device__ inline int quad_in_atom(int row, int column) { return row * 4 + (column ^ (row & 2)); }

/// The tensor cores cut off a factor's last 13 bits. So factors are kept with half of that added to
/// their bits, which makes them round, and loses nothing.
class Factors {
 public:
  __device__ explicit Factors(bool tf32) : bias_(tf32 ? 0x1000 : 0) {}

  [[nodiscard]] __device__ float encode(float number) const {
    return __uint_as_float(__float_as_uint(number) + bias_);
  }
  [[nodiscard]] __device__ float decode(float factor) const {
    return __uint_as_float(__float_as_uint(factor) - bias_);
  }

 private:
  std::uint32_t bias_;
};

/// Carries quads between the blocks of a team, which must all be resident.
///
/// A barrier would take three trips to the L2 cache. Here the last bit of a quad's first float
/// gives way to a tag that says which turn it belongs to, so a reader waits for the data itself.
/// Two sets of mailboxes alternate, and start as zeros. Nobody gets two turns ahead, since whoever
/// sends also receives. A quad moves whole: these are the instructions of PTX's atomic b128, which
/// CUDA 12.0 lacks.
class Mail {
 public:
  __device__ Mail(Quad* mailboxes, int quads, std::uint32_t turn)
      : first_(beyond(mailboxes, (turn & 1U) * quads)), tag_(~turn >> 1U & 1U) {}

  [[nodiscard]] __device__ Quad* at(int place) const { return beyond(first_, place); }

  __device__ void send(Quad* to, const Quad& quad) const {
    asm volatile("st.relaxed.gpu.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to),
                 "f"(__uint_as_float((__float_as_uint(quad.at[0]) & ~1U) | tag_)), "f"(quad.at[1]),
                 "f"(quad.at[2]), "f"(quad.at[3]));
  }

  /// The warp waits until each lane has `count` quads that are `stride` apart. The rest of `quads`
  /// are zeros.
  template <int kMost>
  __device__ __forceinline__ void receive(const Quad* from, int stride, int count,
                                          Quad (&quads)[kMost]) const {
    std::uint32_t stale = 0;
    do {
#pragma unroll
      for (int k = 0; k < kMost; ++k) {
        quads[k] = {__uint_as_float(tag_)};
        if (k < count) quads[k] = load(beyond(from, k * stride));
      }
      stale = 0;
#pragma unroll
      for (Quad& quad : quads) {
        quad.at[0] = __uint_as_float(__float_as_uint(quad.at[0]) ^ tag_);
        stale |= __float_as_uint(quad.at[0]);
      }
      asm("" : "+r"(stale));  // Keeps the compiler from testing each tag on its own.
    } while (__any_sync(~0U, static_cast<int>(stale & 1U)) != 0);
  }

 private:
  __device__ static Quad load(const Quad* from) {
    Quad quad;
    asm volatile("ld.relaxed.gpu.global.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(quad.at[0]), "=f"(quad.at[1]), "=f"(quad.at[2]), "=f"(quad.at[3])
                 : "l"(from));
    return quad;
  }

  Quad* first_;
  std::uint32_t tag_;
};

}  // namespace brood::detail
