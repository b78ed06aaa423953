#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/team.hpp>

namespace brood::detail {

BROOD_HD inline std::uint64_t hash_bytes(Team team, std::span<const std::byte> bytes) {
  // Each term includes its position, so the sum is the same however the team divides the work.
  std::uint64_t sum = 0;
  team.for_each(bytes.size(), [&](std::size_t i) {
    const auto value = static_cast<std::uint64_t>(bytes[i]);
    if (value != 0) sum += mix(i << 8U | value);
  });
  return team.sum(sum);
}

}  // namespace brood::detail
