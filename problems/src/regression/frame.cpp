#include "frame.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "digits.hpp"
#include "simplify.hpp"

namespace brood::detail {
namespace {

using namespace arithmetic;

/// A column is left as it is where it can be: a shift would hide a law of products from the search.
Frame::Axis axis_of(std::vector<double> values) {
  constexpr double kFarthestMean = 1000;  // In deviations: a float then keeps four digits of those.
  constexpr double kLargestSize = 1e6;
  constexpr double kWidestRange = 1e15;
  const auto [mean, deviation] = spread_of(values);
  Frame::Axis axis;
  double size = deviation;
  if (deviation > 0 && std::abs(mean) > kFarthestMean * deviation) {
    // The roundest number among the values, since formulas will show it.
    for (int digits = 1; std::abs(axis.origin - mean) > 2 * deviation; ++digits)
      axis.origin = with_digits(mean, digits);
  } else {
    std::erase(values, 0);
    if (values.empty()) return axis;
    for (double& value : values) value = std::abs(value);
    const auto median = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, median);
    size = std::max(*median, std::ranges::max(values) / kWidestRange);
    if (size <= kLargestSize && size >= 1 / kLargestSize) return axis;
  }
  axis.scale = power_of_ten(3 * static_cast<int>(std::lround(std::log10(size) / 3)));
  return axis;
}

Formula from_axis(Formula formula, Frame::Axis axis) {
  if (axis.scale != 1) formula = Formula::of(kMul, Formula::constant(axis.scale), formula);
  if (axis.origin != 0) formula = Formula::of(kAdd, formula, Formula::constant(axis.origin));
  return formula;
}

Formula onto_axis(Formula formula, Frame::Axis axis) {
  if (axis.origin != 0) formula = Formula::of(kSub, formula, Formula::constant(axis.origin));
  if (axis.scale != 1) formula = Formula::of(kDiv, formula, Formula::constant(axis.scale));
  return formula;
}

Formula with_inputs(Formula formula, std::span<const Frame::Axis> axes,
                    Formula (*change)(Formula, Frame::Axis)) {
  if (formula.operands.empty() && !formula.node.is_constant())
    return change(formula, axes[formula.node.index()]);
  for (Formula& operand : formula.operands) operand = with_inputs(std::move(operand), axes, change);
  return formula;
}

}  // namespace

Frame::Frame(const Samples& training) {
  for (std::size_t k = 0; k < training.table().width; ++k)
    axes_.push_back(axis_of(training.column(k)));
}

std::vector<float> Frame::table(const Samples& samples) const {
  constexpr double kLargest = std::numeric_limits<float>::max();
  std::vector<float> cells;
  cells.reserve(samples.table().flat().size());
  for (std::size_t row = 0; row < samples.count(); ++row) {
    for (std::size_t k = 0; k < axes_.size(); ++k) {
      const double seen = (samples.table()[row][k] - axes_[k].origin) / axes_[k].scale;
      cells.push_back(static_cast<float>(std::clamp(seen, -kLargest, kLargest)));
    }
  }
  return cells;
}

Formula Frame::with_user_inputs(const Formula& formula) const {
  return with_inputs(formula, axes_, onto_axis);
}

Formula Frame::with_user_target(Formula formula) const {
  return from_axis(std::move(formula), axes_.back());
}

Formula Frame::for_search(const Formula& formula) const {
  const Formula moved = onto_axis(with_inputs(formula, axes_, from_axis), axes_.back());
  // The origins must cancel here, while the constants are doubles.
  return moved.size() == formula.size() ? formula : simplified(moved, false);
}

double Frame::loss_factor(RealLoss loss) const {
  constexpr double kLargest = 1e280;
  const double scale = axes_.back().scale;
  return std::clamp(loss == RealLoss::mse ? scale * scale : scale, 1 / kLargest, kLargest);
}

double Frame::float_error(const Samples& samples) const {
  constexpr double kOfSpread = 1e-9;
  constexpr double kOfMean = 1e-13;
  const double mean = (samples.spread().mean - axes_.back().origin) / samples.unit();
  return kOfSpread + kOfMean * mean * mean;
}

std::vector<double> Frame::origins() const {
  std::vector<double> all;
  for (const Axis& axis : std::span(axes_).first(axes_.size() - 1)) {
    if (axis.origin != 0) all.insert(all.end(), {axis.origin, -axis.origin});
  }
  return all;
}

void Frame::save(Archive& archive) const { archive.put("frame", std::span(axes_)); }

void Frame::load(const Archive& archive) {
  // A search of version 1 saw every column as it is.
  if (archive.version() == 1) return axes_.assign(axes_.size(), {});
  const auto saved = archive.array<Axis>("frame");
  const auto sound = [](const Axis& axis) {
    return std::isfinite(axis.origin) && std::isfinite(axis.scale) && axis.scale > 0;
  };
  require(saved.size() == axes_.size() && std::ranges::all_of(saved, sound),
          "the saved run's scales do not fit its table");
  axes_.assign(saved.begin(), saved.end());
}

}  // namespace brood::detail
