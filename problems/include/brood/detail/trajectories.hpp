// The steps of the episodes under way, from which their returns are found.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <brood/portable.hpp>

namespace brood::detail {

struct alignas(8) Visit {
  /// Set in `entry` if the episode has been there before, and only first visits count.
  static constexpr std::uint32_t kRepeat = 1U << 31U;

  std::uint32_t entry;
  float reward;
};

/// A trajectory for each of `slots` episodes. On a GPU neighbouring slots lie side by side, and on
/// the CPU a slot's items do.
struct Trajectories {
  Visit* visits;
  /// For first visits, a bit for each entry. Where those are too many, entries share bits.
  std::uint32_t* marks;
  std::size_t slots;
  std::uint32_t max_steps;
  /// For each slot: 0, or a power of two.
  std::uint32_t mark_words;
  bool marks_are_shared;

  [[nodiscard]] BROOD_HD Visit& visit(std::size_t slot, std::uint32_t step) const {
    return visits[kOnGpu ? step * slots + slot : slot * max_steps + step];
  }

  /// Returns whether it counts.
  [[nodiscard]] BROOD_HD bool add(std::size_t slot, std::uint32_t step, Visit added) const {
    bool repeat = false;
    if (mark_words > 0) {
      std::uint32_t& word = mark_word(slot, added.entry);
      const std::uint32_t bit = 1U << added.entry % 32;
      repeat = (word & bit) != 0 && (!marks_are_shared || occurs(slot, step, added.entry));
      word |= bit;
    }
    visit(slot, step) = {added.entry | (repeat ? Visit::kRepeat : 0), added.reward};
    return !repeat;
  }

  /// Calls `take(step, entry, return)` for each visit that counts, from the last to the first, and
  /// clears the marks. `rest` is the value of where the episode ended.
  template <class Take>
  BROOD_HD void unwind(std::size_t slot, std::uint32_t length, float rest, float gamma,
                       Take take) const {
    // A GPU would otherwise wait for its memory at every step.
    constexpr std::uint32_t kAhead = kOnGpu ? 8 : 1;
    for (std::uint32_t end = length; end > 0; end -= std::min(end, +kAhead)) {
      std::array<Visit, kAhead> made{};
      for (std::uint32_t k = 0; k < kAhead; ++k) {
        if (k < end) made[k] = visit(slot, end - 1 - k);
      }
      for (std::uint32_t k = 0; k < kAhead; ++k) {
        if (k >= end) continue;
        rest = made[k].reward + gamma * rest;
        if ((made[k].entry & Visit::kRepeat) != 0) continue;
        if (mark_words > 0) mark_word(slot, made[k].entry) = 0;
        take(end - 1 - k, made[k].entry, rest);
      }
    }
  }

 private:
  [[nodiscard]] BROOD_HD std::uint32_t& mark_word(std::size_t slot, std::uint32_t entry) const {
    // On a wide map, the cells of a column would otherwise all share a few words.
    const std::size_t word = (marks_are_shared ? mix(entry / 32) : entry / 32) & (mark_words - 1);
    return marks[kOnGpu ? word * slots + slot : slot * mark_words + word];
  }

  [[nodiscard]] BROOD_HD bool occurs(std::size_t slot, std::uint32_t before,
                                     std::uint32_t entry) const {
    while (before-- > 0) {
      if ((visit(slot, before).entry & ~Visit::kRepeat) == entry) return true;
    }
    return false;
  }
};

}  // namespace brood::detail
