#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include <brood/team.hpp>

namespace brood::detail {

BROOD_HD inline std::uint64_t hash_bytes(Team team, std::span<const std::byte> bytes) {
  // Each term includes its position, so the sum is the same however the team divides the work.
  std::uint64_t sum = 0;
  constexpr std::size_t kRun = 16;
  team.for_each(ceil_div(bytes.size(), kRun), [&](std::size_t run) {
    // A run's loads are under way together, and one test passes over a genome's unused room.
    const std::size_t first = run * kRun;
    std::array<std::byte, kRun> values{};
    if (first + kRun <= bytes.size()) {
      std::memcpy(values.data(), &bytes[first], kRun);
    } else {
      for (std::size_t k = 0; k < kRun; ++k)
        values[k] = first + k < bytes.size() ? bytes[first + k] : std::byte{};
    }
    if (const auto words = bit_cast<std::array<std::uint64_t, 2>>(values);
        (words[0] | words[1]) == 0)
      return;
    for (std::size_t k = 0; k < kRun; ++k) {
      const auto value = static_cast<std::uint64_t>(values[k]);
      sum += value == 0 ? 0 : mix((first + k) << 8U | value);
    }
  });
  return team.sum(sum);
}

}  // namespace brood::detail
