// What a walk's code asks of a device. A `Lanes` type stands for the threads of one walk: a warp,
// or a single thread. All lanes hold the same scalars, and share out lists and the chunks of a row.
//
//   kSize, rank(), sync()   as in Team
//   Chunk, kChunkWords      the part of a row that a lane takes at once, with &, | and ^
//   kRun                    how many chunks in a row a lane takes
//   flip(bool), any(Chunk)  a chunk of all ones or zeros; whether one has a bit set
//   ballot, max, unite      over the lanes: a bit for each, the largest value, their bitwise or
//   append(list, count, value, wanted)   adds the wanted values in the order of the lanes
//   ones(word)              counts set bits
//   simulate(order, count, gates, rows)  computes the rows of the slots in `order`
#pragma once

#include <cstddef>
#include <cstdint>

#ifdef __CUDACC__
#define BROOD_LANES __device__ __forceinline__
#define BROOD_PRAGMA(text) _Pragma(#text)
// Most loops end after a turn or two, and a lone warp would pay more for unrolling than it gains.
#define BROOD_UNROLL(times) BROOD_PRAGMA(unroll times)
#else
// Only what is inlined gets the vector instructions that are chosen at run time.
#define BROOD_LANES [[gnu::always_inline]] inline
#define BROOD_UNROLL(times)
#endif

namespace brood::detail {

/// Calls `body(i)` for the range, which the lanes share out.
template <class Lanes, class Body>
BROOD_LANES void share(std::uint32_t begin, std::uint32_t end, Body body) {
  BROOD_UNROLL(1)
  for (std::uint32_t i = begin + Lanes::rank(); i < end; i += Lanes::kSize) body(i);
}

/// The same in rounds that all lanes join, as `body(i, valid)`. Past the end, i stays at the last.
template <class Lanes, class Body>
BROOD_LANES void in_rounds(std::uint32_t begin, std::uint32_t end, Body body) {
  BROOD_UNROLL(1)
  for (std::uint32_t base = begin; base < end; base += Lanes::kSize) {
    const bool valid = Lanes::kSize == 1 || base + Lanes::rank() < end;
    body(valid ? base + Lanes::rank() : end - 1, valid);
  }
}

/// Sets a value that all lanes agree on.
template <class Lanes, class T>
BROOD_LANES void write(T& to, std::uint32_t value) {
  Lanes::sync();
  if (Lanes::rank() == 0) to = static_cast<T>(value);
  Lanes::sync();
}

/// Has no branch, which on a CPU would be a guess.
constexpr bool both(bool a, bool b) { return (static_cast<int>(a) & static_cast<int>(b)) != 0; }

/// Counts the bytes that an Arena would hand out.
struct ArenaSize {
  static constexpr std::size_t kAlignment = 32;

  template <class T>
  constexpr T* take(std::size_t count) {
    bytes += (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    return nullptr;
  }

  std::size_t bytes = 0;
};

/// Hands out the parts of one block of memory.
struct Arena {
  template <class T>
  constexpr T* take(std::size_t count) {
    void* part = block + taken.bytes;
    taken.take<T>(count);
    return static_cast<T*>(part);
  }

  std::byte* block;
  ArenaSize taken{};
};

/// Two values, chosen without the indexing that would take them out of a GPU's registers.
template <class T>
struct BySide {
  T off{};
  T on{};

  constexpr T operator[](bool side) const { return side ? on : off; }
  constexpr void set(bool side, T value) {
    off = side ? off : value;
    on = side ? value : on;
  }
};

}  // namespace brood::detail
