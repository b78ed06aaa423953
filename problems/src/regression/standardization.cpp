#include "standardization.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

#include "digits.hpp"
#include "simplify.hpp"

namespace brood::detail {
namespace {

using namespace arithmetic;

/// A column is left as it is where it can be: a shift would hide a law of products from the search.
Standardization::Axis axis_of(std::vector<double> values) {
  constexpr double kMaxMean = 1000;  // In deviations: a float then keeps four digits of those.
  constexpr double kMaxSize = 1e6;
  constexpr double kMaxRange = 1e15;
  const auto [mean, deviation] = spread_of(values);
  Standardization::Axis axis;
  double size = deviation;
  if (deviation > 0 && std::abs(mean) > kMaxMean * deviation) {
    // The roundest number among the values, since formulas will show it.
    for (int digits = 1; std::abs(axis.origin - mean) > 2 * deviation; ++digits)
      axis.origin = with_digits(mean, digits);
  } else {
    std::erase(values, 0);
    if (values.empty()) return axis;
    for (double& value : values) value = std::abs(value);
    const auto median = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, median);
    size = std::max(*median, std::ranges::max(values) / kMaxRange);
    if (size <= kMaxSize && size >= 1 / kMaxSize) return axis;
  }
  axis.scale = power_of_ten(3 * static_cast<int>(std::lround(std::log10(size) / 3)));
  return axis;
}

/// The input that `column` differs from by a tiny part of its spread, as an end time from a start.
std::uint64_t base_for(const Samples& samples, std::size_t column,
                       std::span<const Standardization::Axis> earlier) {
  constexpr std::size_t kNearestColumns = 32;
  constexpr double kTiny = 1e-3;
  const Samples some = samples.first(256);
  const std::vector<double> own = some.column(column);
  const double deviation = spread_of(own).deviation;
  for (std::size_t k = column - std::min(column, kNearestColumns); k < column; ++k) {
    std::vector<double> gaps = some.column(k);
    std::ranges::transform(own, gaps, gaps.begin(), std::minus());
    const double left = spread_of(gaps).deviation;
    if (earlier[k].base == Standardization::Axis::kNone && left > 0 && left < kTiny * deviation)
      return k;
  }
  return Standardization::Axis::kNone;
}

Formula input(std::uint64_t index) { return {Node::input(static_cast<std::uint32_t>(index))}; }

Formula from_axis(Formula formula, Standardization::Axis axis,
                  std::span<const Standardization::Axis> axes) {
  if (axis.scale != 1) formula = Formula::of(kMul, Formula::constant(axis.scale), formula);
  if (axis.origin != 0) formula = Formula::of(kAdd, formula, Formula::constant(axis.origin));
  if (axis.base == Standardization::Axis::kNone) return formula;
  return Formula::of(kAdd, formula, from_axis(input(axis.base), axes[axis.base], axes));
}

Formula onto_axis(Formula formula, Standardization::Axis axis,
                  std::span<const Standardization::Axis> /*axes*/) {
  if (axis.base != Standardization::Axis::kNone)
    formula = Formula::of(kSub, formula, input(axis.base));
  if (axis.origin != 0) formula = Formula::of(kSub, formula, Formula::constant(axis.origin));
  if (axis.scale != 1) formula = Formula::of(kDiv, formula, Formula::constant(axis.scale));
  return formula;
}

Formula with_inputs(Formula formula, std::span<const Standardization::Axis> axes,
                    decltype(from_axis) change) {
  if (formula.operands.empty() && !formula.node.is_constant())
    return change(formula, axes[formula.node.index()], axes);
  for (Formula& operand : formula.operands) operand = with_inputs(std::move(operand), axes, change);
  return formula;
}

}  // namespace

Standardization::Standardization(const Samples& training) {
  const std::size_t width = training.table().width;
  for (std::size_t k = 0; k < width; ++k) {
    const std::uint64_t base = k + 1 < width ? base_for(training, k, axes_) : Axis::kNone;
    std::vector<double> values = training.column(k);
    if (base != Axis::kNone)
      std::ranges::transform(values, training.column(base), values.begin(), std::minus());
    axes_.push_back(axis_of(std::move(values)));
    axes_.back().base = base;
  }
}

std::vector<float> Standardization::table(const Samples& samples) const {
  constexpr double kMax = std::numeric_limits<float>::max();
  std::vector<float> cells;
  cells.reserve(samples.table().flat().size());
  for (std::size_t row = 0; row < samples.count(); ++row) {
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const std::span own = samples.table()[row];
      const double base = axes_[k].base == Axis::kNone ? 0 : own[axes_[k].base];
      const double seen = (own[k] - base - axes_[k].origin) / axes_[k].scale;
      cells.push_back(static_cast<float>(std::clamp(seen, -kMax, kMax)));
    }
  }
  return cells;
}

Formula Standardization::with_user_inputs(const Formula& formula) const {
  return with_inputs(formula, axes_, onto_axis);
}

Formula Standardization::with_user_target(Formula formula) const {
  return from_axis(std::move(formula), axes_.back(), axes_);
}

Formula Standardization::for_search(const Formula& formula) const {
  const Formula moved = onto_axis(with_inputs(formula, axes_, from_axis), axes_.back(), axes_);
  // The origins must cancel here, while the constants are doubles.
  return moved.size() == formula.size() ? formula : simplified(moved, false);
}

double Standardization::loss_factor(RealLoss loss) const {
  constexpr double kMax = 1e280;
  const double scale = axes_.back().scale;
  return std::clamp(loss == RealLoss::mse ? scale * scale : scale, 1 / kMax, kMax);
}

double Standardization::float_error(const Samples& samples) const {
  constexpr double kOfSpread = 1e-9;
  constexpr double kOfMean = 1e-13;
  const double mean = (samples.spread().mean - axes_.back().origin) / samples.unit();
  return kOfSpread + kOfMean * mean * mean;
}

std::vector<double> Standardization::origins() const {
  std::vector<double> all;
  for (const Axis& axis : std::span(axes_).first(axes_.size() - 1)) {
    if (axis.origin != 0) all.insert(all.end(), {axis.origin, -axis.origin});
  }
  return all;
}

void Standardization::save(Archive& archive) const { archive.put("frame", std::span(axes_)); }

void Standardization::load(const Archive& archive) {
  // A search of version 1 saw every column as it is.
  if (archive.version() == 1) return axes_.assign(axes_.size(), {});
  const auto saved = archive.array<Axis>("frame");
  const auto sound = [&saved](const Axis& axis) {
    const bool based = axis.base == Axis::kNone ||
                       (std::cmp_less(axis.base, &axis - saved.data()) && &axis != &saved.back());
    return based && std::isfinite(axis.origin) && std::isfinite(axis.scale) && axis.scale > 0;
  };
  require(saved.size() == axes_.size() && std::ranges::all_of(saved, sound),
          "the saved run's scales do not fit its table");
  axes_.assign(saved.begin(), saved.end());
}

}  // namespace brood::detail
