#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace brood::detail {

/// The vector instructions that the CPU's inner loops may use.
enum class Simd : std::uint8_t { baseline, avx2, avx512 };

/// The widest that this processor has, or less if the variable BROOD_SIMD says so.
Simd usable_simd();

template <std::size_t kBytes>
using VectorBytes = std::integral_constant<std::size_t, kBytes>;

template <class Body>
[[gnu::flatten]] void with_baseline(Body& body) {
  body(VectorBytes<16>());
}

#ifdef __x86_64__
template <class Body>
[[gnu::flatten, gnu::target("avx2,popcnt")]] void with_avx2(Body& body) {
  body(VectorBytes<32>());
}
template <class Body>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512bw,avx512vl,popcnt")]] void with_avx512(
    Body& body) {
  body(VectorBytes<64>());
}
#endif

/// Calls `body(VectorBytes)`, compiled for `simd` along with all that it inlines.
template <class Body>
void with_simd([[maybe_unused]] Simd simd, Body body) {
#ifdef __x86_64__
  if (simd == Simd::avx512) return with_avx512(body);
  if (simd == Simd::avx2) return with_avx2(body);
#endif
  with_baseline(body);
}

}  // namespace brood::detail
