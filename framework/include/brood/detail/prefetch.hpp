#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include <brood/team.hpp>

namespace brood::detail {

inline constexpr std::size_t kLineBytes = 64;

/// Starts to bring the first cache lines of `items` near this thread.
template <class T>
BROOD_HD void prefetch(std::span<T> items, std::size_t lines) {
  const auto* first = reinterpret_cast<const std::byte*>(items.data());
  const std::size_t bytes = std::min(items.size_bytes(), lines * kLineBytes);
  for (std::size_t at = 0; at < bytes; at += kLineBytes) {
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.L1 [%0];" : : "l"(first + at));
#else
    __builtin_prefetch(first + at);
#endif
  }
}

/// The same, with a line for each member.
template <class T>
BROOD_HD void prefetch(Team team, std::span<T> items) {
  if (const std::size_t own = team.rank() * (kLineBytes / sizeof(T)); own < items.size())
    prefetch(items.subspan(own, 1), 1);
}

}  // namespace brood::detail
