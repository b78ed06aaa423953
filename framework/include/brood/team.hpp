// A team works on one individual: a warp on the GPU, a single thread on the CPU. Its members run
// the same code with the same random numbers, and share out the loops that touch memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>

#include <brood/portable.hpp>

namespace brood {

class Team {
 public:
#ifdef __CUDA_ARCH__
  [[nodiscard]] __device__ std::uint32_t rank() const { return threadIdx.x % size(); }
  [[nodiscard]] __device__ constexpr std::uint32_t size() const { return 32; }
  __device__ void sync() const { __syncwarp(); }
  template <class Integer>
  [[nodiscard]] __device__ Integer sum(Integer value) const {
    static_assert(std::is_integral_v<Integer>, "a float sum would depend on the team's size");
    for (std::uint32_t step = size() / 2; step > 0; step /= 2) {
      value += __shfl_xor_sync(~0U, value, static_cast<int>(step));
    }
    return value;
  }
  template <class Integer, class Combine>
  [[nodiscard]] __device__ Integer scan(Integer value, Combine combine) const {
    for (std::uint32_t step = 1; step < size(); step *= 2) {
      const Integer earlier = __shfl_up_sync(~0U, value, step);
      if (rank() >= step) value = combine(earlier, value);
    }
    return value;
  }
  template <class T>
  [[nodiscard]] __device__ T from(std::uint32_t member, T value) const {
    auto words = detail::bit_cast<std::array<std::uint32_t, sizeof(T) / 4>>(value);
    for (std::uint32_t& word : words) word = __shfl_sync(~0U, word, static_cast<int>(member));
    return detail::bit_cast<T>(words);
  }
#else
  /// This member's number, below size().
  [[nodiscard]] BROOD_HD std::uint32_t rank() const { return 0; }
  [[nodiscard]] BROOD_HD constexpr std::uint32_t size() const { return 1; }
  /// Waits for the other members, whose reads and writes so far are then complete.
  BROOD_HD void sync() const {}
  /// The sum of the members' values.
  template <class Integer>
  [[nodiscard]] BROOD_HD Integer sum(Integer value) const {
    static_assert(std::is_integral_v<Integer>, "a float sum would depend on the team's size");
    return value;
  }
  /// The values of the members up to and including this one, combined.
  template <class Integer, class Combine>
  [[nodiscard]] BROOD_HD Integer scan(Integer value, Combine /*combine*/) const {
    return value;
  }
  /// The value that `member` gives. Its size is a multiple of 4 bytes.
  template <class T>
  [[nodiscard]] BROOD_HD T from(std::uint32_t /*member*/, T value) const {
    return value;
  }
#endif

  /// Calls `body(i)` once for each i below `count`, shared among the members, then waits for them.
  template <class Body>
  BROOD_HD void for_each(std::size_t count, Body body) const {
    sync();
    for (std::size_t i = rank(); i < count; i += size()) body(i);
    sync();
  }

  /// Copies between arrays that do not overlap.
  template <class T>
  BROOD_HD void copy(T* to, const T* from, std::size_t count) const {
    if constexpr (detail::kOnGpu) {
      struct alignas(16) Block {
        std::uint32_t words[4];
      };
      const bool aligned =
          (reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) %
              sizeof(Block) ==
          0;
      const bool divides = sizeof(Block) % sizeof(T) == 0;
      const std::size_t blocks = aligned && divides ? count * sizeof(T) / sizeof(Block) : 0;
      sync();
      carry(reinterpret_cast<Block*>(to), reinterpret_cast<const Block*>(from), blocks, true);
      const std::size_t done = blocks * sizeof(Block) / sizeof(T);
      if constexpr (std::is_default_constructible_v<T> && sizeof(T) < sizeof(Block)) {
        carry(to + done, from + done, count - done, true);
      } else {
        for_each(count - done, [&](std::size_t i) { to[done + i] = from[done + i]; });
      }
    } else {
      std::copy_n(from, count, to);
    }
  }

  /// Copies between parts of one array, which may overlap.
  template <class T>
  BROOD_HD void move(T* to, const T* from, std::size_t count) const {
    if constexpr (detail::kOnGpu) {
      if (to != from) carry(to, from, count, to < from);
    } else {
      std::memmove(to, from, count * sizeof(T));
    }
  }

 private:
  /// Several loads are in flight before the first store, which hides their latency.
  template <class T>
  BROOD_HD void carry(T* to, const T* from, std::size_t count, bool forwards) const {
    constexpr std::uint32_t kAtOnce = sizeof(T) < 4 ? 8 : 4;
    for (std::size_t left = count; left > 0;) {
      const auto now = static_cast<std::uint32_t>(std::min<std::size_t>(left, kAtOnce * size()));
      const std::size_t own = (forwards ? count - left : left - now) + rank();
      left -= now;
      T held[kAtOnce]{};
      for (std::uint32_t k = 0; k < kAtOnce; ++k) {
        if (k * size() + rank() < now) held[k] = from[own + std::size_t{k} * size()];
      }
      sync();
      for (std::uint32_t k = 0; k < kAtOnce; ++k) {
        if (k * size() + rank() < now) to[own + std::size_t{k} * size()] = held[k];
      }
    }
    sync();
  }
};

}  // namespace brood
