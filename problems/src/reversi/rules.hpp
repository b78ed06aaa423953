// Reversi on bit boards. Bit 8 r + c is the square in row r and column c, from a1.
#pragma once

#include <cstdint>

#include <brood/portable.hpp>

namespace brood::detail::reversi {

using Squares = std::uint64_t;

BROOD_HD inline int count(Squares squares) {
  return popcount(static_cast<std::uint32_t>(squares)) +
         popcount(static_cast<std::uint32_t>(squares >> 32U));
}

BROOD_HD constexpr Squares first_of(Squares squares) { return squares & (0 - squares); }

/// As the side that has the turn sees it.
struct Position {
  Squares own;
  Squares other;

  BROOD_HD static constexpr Position start() { return {0x0000000810000000, 0x0000001008000000}; }

  /// As the other side sees it.
  [[nodiscard]] BROOD_HD constexpr Position turned() const { return {other, own}; }

  [[nodiscard]] BROOD_HD Squares moves() const {
    Squares ends = 0;
    for_each_line(own, [&ends](Squares /*line*/, Squares beyond) { ends |= beyond; });
    return ends & ~(own | other);
  }

  /// The discs that `move` turns over.
  [[nodiscard]] BROOD_HD Squares flips(Squares move) const {
    Squares flipped = 0;
    for_each_line(move,
                  [&](Squares line, Squares beyond) { flipped |= (beyond & own) != 0 ? line : 0; });
    return flipped;
  }

  /// Still as the side that moved sees it.
  [[nodiscard]] BROOD_HD Position after(Squares move) const {
    const Squares flipped = flips(move);
    return {own | move | flipped, other & ~flipped};
  }

 private:
  /// For each of the eight directions, calls `visit` with the other side's unbroken lines that
  /// start beside `origins`, and with those lines moved one square on.
  template <class Visit>
  BROOD_HD void for_each_line(Squares origins, Visit visit) const {
    // A line that is not along a column never holds an edge column, and so cannot wrap around.
    constexpr Squares kInnerColumns = 0x7E7E7E7E7E7E7E7E;
    const auto both_ways = [&](unsigned step, Squares inside) {
      Squares up = origins << step & inside;
      Squares down = origins >> step & inside;
      for (int length = 1; length < 6; ++length) {
        up |= up << step & inside;
        down |= down >> step & inside;
      }
      visit(up, up << step);
      visit(down, down >> step);
    };
    both_ways(8, other);
    both_ways(1, other & kInnerColumns);
    both_ways(7, other & kInnerColumns);
    both_ways(9, other & kInnerColumns);
  }
};

}  // namespace brood::detail::reversi
