// What lets one source serve the CPU and the GPU.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <type_traits>

#ifdef __CUDACC__
/// Marks a function or lambda that runs on either device.
#define BROOD_HD __host__ __device__
#else
#define BROOD_HD
#endif

namespace brood::detail {

#ifdef __CUDA_ARCH__
inline constexpr bool kOnGpu = true;

__device__ inline int popcount(std::uint32_t word) { return __popc(word); }

/// Returns the total before.
__device__ inline std::uint64_t atomic_add(std::uint64_t& total, std::uint64_t amount) {
  return atomicAdd(reinterpret_cast<unsigned long long*>(&total), amount);
}

__device__ inline std::uint32_t atomic_add(std::uint32_t& total, std::uint32_t amount) {
  return atomicAdd(&total, amount);
}

__device__ inline void atomic_min(std::uint64_t& least, std::uint64_t value) {
  if (value < least) atomicMin(reinterpret_cast<unsigned long long*>(&least), value);
}

/// For memory that other threads change meanwhile, in no promised order.
template <class T>
__device__ T racy_load(const T& from) {
  return static_cast<const volatile T&>(from);
}
template <class T>
__device__ void racy_store(T& to, T value) {
  static_cast<volatile T&>(to) = value;
}
#else
inline constexpr bool kOnGpu = false;

BROOD_HD inline int popcount(std::uint32_t word) { return std::popcount(word); }

template <class Whole>
BROOD_HD Whole atomic_add(Whole& total, std::type_identity_t<Whole> amount) {
  return __atomic_fetch_add(&total, amount, __ATOMIC_RELAXED);
}

BROOD_HD inline void atomic_min(std::uint64_t& least, std::uint64_t value) {
  std::uint64_t seen = __atomic_load_n(&least, __ATOMIC_RELAXED);
  while (value < seen && !__atomic_compare_exchange_n(&least, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
}

template <class T>
BROOD_HD T racy_load(const T& from) {
  T value;
  __atomic_load(&from, &value, __ATOMIC_RELAXED);
  return value;
}
template <class T>
BROOD_HD void racy_store(T& to, T value) {
  __atomic_store(&to, &value, __ATOMIC_RELAXED);
}
#endif

template <class To, class From>
BROOD_HD To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  // Straight from memory, a GPU would load it byte by byte.
  const From held = from;
  To to;
  std::memcpy(&to, &held, sizeof to);
  return to;
}

template <class T>
BROOD_HD constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

/// The bits of word `word` of a bit string that lie before its bit `end`.
BROOD_HD constexpr std::uint32_t bits_before(std::size_t end, std::size_t word) {
  if (end <= word * 32) return 0;
  return end - word * 32 >= 32 ? ~0U : (1U << end % 32) - 1;
}

/// The SplitMix64 finaliser: a bijection in which every input bit reaches every output bit.
BROOD_HD constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

}  // namespace brood::detail
