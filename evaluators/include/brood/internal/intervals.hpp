// Interval arithmetic on the real functions, in floats for the search and in doubles for its
// result.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <brood/evaluators/real.hpp>
#include <brood/internal/real_functions.hpp>

namespace brood::detail::real {

template <class Number>
BROOD_HD bool is_bounded(Interval<Number> x) {
  return x.high - x.low < std::numeric_limits<Number>::infinity();
}

/// Bounds `function` where its operands lie in `a` and `b`; for one operand, `b` is `a`. Both
/// bounds are infinite if it may have a pole there, or no value. `value(function, a, b)` computes
/// it.
template <class Number, class Value>
BROOD_HD Interval<Number> bound(Function function, Interval<Number> a, Interval<Number> b,
                                Value value) {
  using enum Function;
  constexpr Number kEndless = std::numeric_limits<Number>::infinity();
  const auto has_zero = [](Interval<Number> x) { return x.low <= 0 && x.high >= 0; };
  const bool may_fail = (function == div && has_zero(b)) ||
                        (function == pow && a.low < 0 && (b.low != b.high || has_zero(a)) &&
                         !(b.low == b.high && b.low >= 0));
  if (!is_bounded(a) || !is_bounded(b) || may_fail) return {-kEndless, kEndless};

  // Each function is monotonic in each operand, but for one turn at 0, or a wave's turns.
  Interval<Number> all{kEndless, -kEndless};
  const auto include = [&all](Number y) {
    // NOLINTNEXTLINE(misc-redundant-expression): false for NaN
    all = y == y ? Interval<Number>{std::min(all.low, y), std::max(all.high, y)}
                 : Interval<Number>{-kEndless, kEndless};
  };
  const auto point = [](Interval<Number> x, int k) {
    return k == 0 ? x.low : (k == 1 ? x.high : 0);
  };
  const int a_points =
      has_zero(a) && (function == square || function == abs || function == pow) ? 3 : 2;
  const int b_points = !is_binary(function) ? 1 : (function == aq && has_zero(b) ? 3 : 2);
  for (int k = 0; k < a_points * b_points; ++k)
    include(value(function, point(a, k % a_points), point(b, k / a_points)));
  if (function == sin || function == cos) {
    const auto passes = [&](Number crest) {
      constexpr Number kTurn = 2 * std::numbers::pi_v<Number>;
      return std::floor(a.high / kTurn - crest) >= a.low / kTurn - crest;
    };
    const auto crest = static_cast<Number>(function == sin ? 0.25 : 0);
    if (passes(crest)) include(1);
    if (passes(crest + static_cast<Number>(0.5))) include(-1);
  }
  return is_bounded(all) ? all : Interval<Number>{-kEndless, kEndless};
}

}  // namespace brood::detail::real
