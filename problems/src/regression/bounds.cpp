#include "bounds.hpp"

#include <algorithm>
#include <span>

#include <brood/internal/intervals.hpp>

#include "calculator.hpp"

namespace brood::detail {
namespace {

using Range = Interval<double>;

bool are_bits(std::span<const double> values) {
  return std::ranges::all_of(values, [](double value) { return value == 0 || value == 1; });
}

Range range_of(const Formula& formula, std::span<const Range> box) {
  if (formula.node.is_constant()) return {formula.value, formula.value};
  if (formula.operands.empty()) return box[formula.node.index()];
  const Range a = range_of(formula.operands.front(), box);
  const Range b = formula.operands.size() > 1 ? range_of(formula.operands.back(), box) : a;
  return real::bound(
      static_cast<real::Function>(formula.node.index()), a, b,
      [&](real::Function /*same*/, double x, double y) { return value_of(formula.node, x, y); });
}

/// An input that occurs twice makes bounds too wide, as in 1/(x*x - x + 1). Smaller boxes mend
/// that.
Range range_by_halves(const Formula& formula, std::vector<Range> box,
                      std::span<const std::size_t> inputs, std::size_t depth = 0) {
  constexpr std::size_t kMaxDepth = 10;
  const Range whole = range_of(formula, box);
  if (real::is_bounded(whole) || inputs.empty() || depth == kMaxDepth) return whole;
  const std::size_t k = inputs[depth % inputs.size()];
  const Range own = box[k];
  box[k].high = own.low / 2 + own.high / 2;
  const Range lower = range_by_halves(formula, box, inputs, depth + 1);
  if (!real::is_bounded(lower)) return lower;
  box[k] = {box[k].high, own.high};
  const Range upper = range_by_halves(formula, box, inputs, depth + 1);
  return {std::min(lower.low, upper.low), std::max(lower.high, upper.high)};
}

}  // namespace

Interval<double> likely_range(std::vector<double> values) {
  constexpr std::size_t kNeighbours = 3;
  const auto inner = static_cast<std::ptrdiff_t>(std::min(kNeighbours, (values.size() - 1) / 4));
  const auto at_rank = [&values](std::ptrdiff_t rank) {
    std::ranges::nth_element(values, values.begin() + rank);
    return values[rank];
  };
  const auto [least, most] = std::ranges::minmax(values);
  // An indicator has no other values.
  if (are_bits(values)) return {least, most};
  const double low = least - (at_rank(inner) - least);
  const double high = most + (most - at_rank(std::ssize(values) - 1 - inner));
  return {least >= 0 ? std::max(low, least / 2) : low, most <= 0 ? std::min(high, most / 2) : high};
}

double usual_width(Interval<double> target, RealLoss loss) {
  // Bounds add up each term's extremes, which no one row has.
  constexpr double kSlack = 3;
  constexpr double kLogOdds = 30;
  return kSlack * (loss == RealLoss::logistic ? kLogOdds : target.high - target.low);
}

InputBounds::InputBounds(const Samples& training, RealLoss loss)
    : usual_width_(usual_width(likely_range(training.column(training.inputs())), loss)) {
  for (std::size_t k = 0; k < training.inputs(); ++k) {
    std::vector<double> column = training.column(k);
    const auto [least, most] = std::ranges::minmax(column);
    seen_.push_back({least, most});
    indicators_.push_back(are_bits(column));
    likely_.push_back(likely_range(std::move(column)));
  }
}

bool InputBounds::contain(const Formula& formula) const {
  return real::is_bounded(range_of(formula, seen_)) ||
         real::is_bounded(range_by_halves(formula, seen_, formula.inputs()));
}

double InputBounds::wildness_of(const Formula& formula) const {
  const Range range = range_by_halves(formula, likely_, formula.inputs());
  return wildness(range.high - range.low, usual_width_);
}

}  // namespace brood::detail
