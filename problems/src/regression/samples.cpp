#include "samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace brood::detail {

Spread spread_of(std::span<const double> values) {
  if (values.empty()) return {};
  const auto count = static_cast<double>(values.size());
  // Sums of differences from the first keep the digits that a large offset would take.
  double shift = 0;
  for (const double value : values) shift += value / count - values[0] / count;
  const double mean = values[0] + shift;
  double farthest = 0;
  for (const double value : values) farthest = std::max(farthest, std::abs(value - mean));
  if (farthest == 0) return {mean, 0};
  double squares = 0;
  for (const double value : values) squares += std::pow((value - mean) / farthest, 2);
  return {mean, farthest * std::sqrt(squares / count)};
}

Samples::Samples(Rows<const double> table) : table_(table) {
  spread_ = spread_of(column(table.width - 1));
}

std::vector<double> Samples::column(std::size_t index) const {
  std::vector<double> values(count());
  for (std::size_t row = 0; row < count(); ++row) values[row] = table_[row][index];
  return values;
}

Samples Samples::first(std::size_t count) const {
  Samples some = *this;
  some.table_.count = std::min(count, table_.count);
  return some;
}

double Samples::unit() const {
  if (spread_.deviation > 0) return spread_.deviation;
  return spread_.mean == 0 ? 1 : std::abs(spread_.mean);
}

double Samples::loss(std::span<const double> predictions, RealLoss kind) const {
  const double scale = unit();
  double sum = 0;
  for (std::size_t row = 0; row < count(); ++row) {
    const double error = (predictions[row] - target(row)) / scale;
    sum += kind == RealLoss::mse ? error * error : std::abs(error);
  }
  return std::isfinite(sum) ? sum / static_cast<double>(count())
                            : std::numeric_limits<double>::quiet_NaN();
}

Split::Split(std::vector<double> numbers, std::size_t width, std::size_t held_out_rows, Rng rng)
    : numbers_(std::move(numbers)) {
  const Rows<double> table = rows(std::span(numbers_), width);
  for (auto left = static_cast<std::uint32_t>(table.count); left > 1; --left) {
    if (const std::uint32_t other = rng.below(left); other != left - 1)
      std::ranges::swap_ranges(table[left - 1], table[other]);
  }
  all = Samples(table);
  training = Samples(table.slice(held_out_rows, table.count - held_out_rows));
  held_out = Samples(table.slice(0, held_out_rows));
}

}  // namespace brood::detail
