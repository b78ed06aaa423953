#include "dataset.hpp"

#include <vector>

namespace brood::detail {

Dataset::Dataset(Context& context, const Samples& training, const Standardization& standardization,
                 RealLoss loss)
    : loss_factor_(standardization.loss_factor(loss)) {
  const std::vector<float> cells = standardization.table(training);
  table_ = RealTable(context, brood::rows(std::span(cells), training.table().width));
}

RealCases Dataset::window(std::uint32_t count, Rng rng) const {
  const RealCases& cases = table_.cases();
  if (count >= rows()) return cases;
  // The padding repeats the first rows, so the last tile serves like any other.
  const std::uint32_t starts = (cases.stride - count) / RealCases::kTile + 1;
  return cases.slice(rng.below(starts) * RealCases::kTile, count);
}

}  // namespace brood::detail
