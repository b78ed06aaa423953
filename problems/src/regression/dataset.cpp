#include "dataset.hpp"

#include <algorithm>
#include <limits>
#include <vector>

#include "bounds.hpp"

namespace brood::detail {

Dataset::Dataset(Context& context, const Samples& training, const Standardization& standardization,
                 RealLoss loss)
    : loss_factor_(standardization.loss_factor(loss)) {
  const std::vector<float> cells = standardization.table(training);
  const Rows<const float> seen = brood::rows(std::span(cells), training.table().width);
  std::vector<float> weights(training.is_weighted() ? seen.count : 0);
  for (std::size_t row = 0; row < weights.size(); ++row)
    weights[row] = static_cast<float>(training.weight(row));
  table_ = RealTable(context, seen, {}, weights);

  std::vector<Interval<float>> box;
  std::vector<double> column(seen.count);
  for (std::size_t k = 0; k < seen.width; ++k) {
    for (std::size_t row = 0; row < seen.count; ++row) column[row] = seen[row][k];
    const Interval<double> range = likely_range(column);
    constexpr double kMax = std::numeric_limits<float>::max();
    if (k == training.inputs()) {
      usual_width_ = detail::usual_width(range, loss);
    } else {
      box.push_back({static_cast<float>(std::max(range.low, -kMax)),
                     static_cast<float>(std::min(range.high, kMax))});
    }
  }
  box_ = Buffer<Interval<float>>(context, box);
}

RealCases Dataset::window(std::uint32_t count, Rng rng) const {
  const RealCases& cases = table_.cases();
  if (count >= rows()) return cases;
  // The padding repeats the first rows, so the last tile serves like any other.
  const std::uint32_t starts = (cases.stride - count) / RealCases::kTile + 1;
  return cases.slice(rng.below(starts) * RealCases::kTile, count);
}

}  // namespace brood::detail
