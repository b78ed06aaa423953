#include "samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace brood::detail {

Spread spread_of(std::span<const double> values, std::span<const double> weights) {
  if (values.empty()) return {};
  const double total = weights.empty() ? static_cast<double>(values.size())
                                       : std::accumulate(weights.begin(), weights.end(), 0.0);
  const auto weight = [weights](std::size_t row) { return weights.empty() ? 1 : weights[row]; };
  // Sums of differences from the first keep the digits that a large offset would take.
  double shift = 0;
  for (std::size_t row = 0; row < values.size(); ++row)
    shift += weight(row) * (values[row] / total - values[0] / total);
  const double mean = values[0] + shift;
  double farthest = 0;
  for (const double value : values) farthest = std::max(farthest, std::abs(value - mean));
  if (farthest == 0) return {mean, 0};
  double squares = 0;
  for (std::size_t row = 0; row < values.size(); ++row)
    squares += weight(row) * std::pow((values[row] - mean) / farthest, 2);
  return {mean, farthest * std::sqrt(squares / total)};
}

Samples::Samples(Rows<const double> table, std::span<const double> weights)
    : table_(table),
      weights_(weights),
      mean_weight_(spread_of(weights).mean),
      spread_(spread_of(column(inputs()), weights)) {}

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

Parabola<double> Samples::parabola(std::size_t row, double prediction, RealLoss kind,
                                   double floor) const {
  // The difference comes first, since the target may be far from 0.
  Parabola near = kind == RealLoss::logistic
                      ? parabola_at(kind, prediction, target(row), floor)
                      : parabola_at(kind, 0.0, (target(row) - prediction) / unit(), floor);
  near.loss *= weight(row);
  near.weight *= weight(row);
  return near;
}

double Samples::best_constant(RealLoss kind) const {
  if (kind != RealLoss::logistic) return spread_.mean;
  const double share = std::clamp(spread_.mean, 1e-6, 1 - 1e-6);
  return std::log(share / (1 - share));
}

double Samples::loss(std::span<const double> predictions, RealLoss kind) const {
  double sum = 0;
  with_loss(kind, [&](auto known) {
    for (std::size_t row = 0; row < count(); ++row)
      sum += parabola(row, predictions[row], known).loss;
  });
  return std::isfinite(sum) ? sum / static_cast<double>(count())
                            : std::numeric_limits<double>::quiet_NaN();
}

Split::Split(TableRows shuffled, std::size_t held_out_rows) : rows_(std::move(shuffled)) {
  const auto part = [this](std::size_t first, std::size_t count) {
    const std::span weights(rows_.weights);
    return Samples(rows_.view().slice(first, count),
                   weights.empty() ? weights : weights.subspan(first, count));
  };
  const std::size_t count = rows_.view().count;
  all = part(0, count);
  training = part(held_out_rows, count - held_out_rows);
  held_out = part(0, held_out_rows);
}

void shuffle(TableRows& table, Rng rng) {
  const Rows<double> all = table.view();
  for (auto left = static_cast<std::uint32_t>(all.count); left > 1; --left) {
    const std::uint32_t other = rng.below(left);
    if (other == left - 1) continue;
    std::ranges::swap_ranges(all[left - 1], all[other]);
    if (!table.weights.empty()) std::swap(table.weights[left - 1], table.weights[other]);
  }
}

}  // namespace brood::detail
