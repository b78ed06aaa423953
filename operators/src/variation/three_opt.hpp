#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include <brood/rng.hpp>

#include "neighbours.hpp"

namespace brood::detail {

/// Shortens a tour in place by sequential moves of two or three edges, which include 2-opt and
/// Or-opt. Only cities whose edges have changed are looked at again.
class ThreeOpt {
 public:
  ThreeOpt(const Tours& tours, const Neighbours& neighbours, std::span<int> tour);

  /// Until no move gains, starting at any city.
  void descend(Rng& rng);
  /// A double bridge among cities near each other, and a descent from there. Both are undone if the
  /// tour ends up longer.
  void kick(Rng& rng);

 private:
  using Flip = std::array<int, 4>;

  [[nodiscard]] int next(int city, bool forwards) const;
  /// Whether `b` lies on the way from `a` to `c`, ends included.
  [[nodiscard]] bool between(int a, int b, int c, bool forwards) const;
  /// Turns a b ... c d into a c ... b d.
  void flip(int a, int b, int c, int d);
  void wake(int city);
  /// Each makes the first move that it finds to gain. The names are Lin and Kernighan's.
  bool improve(int t1, bool forwards);
  bool third_after_flip(int t1, int t2, int t3, int t4, double gain, bool forwards);
  bool third_within_loop(int t1, int t2, int t3, int t4, double gain, bool forwards);
  void settle();

  const Tours* tours_;
  const Neighbours* neighbours_;
  std::span<int> tour_;
  std::vector<int> places_;
  std::deque<int> awake_;
  std::vector<bool> is_awake_;
  /// Since the last kick.
  std::vector<Flip> flips_;
  double change_ = 0;
  /// Cities moved. It stops at a bound, so that a generation on a huge tour still ends in a second.
  std::uint64_t work_ = 0;
};

}  // namespace brood::detail
