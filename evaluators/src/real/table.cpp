#include <algorithm>
#include <cmath>
#include <vector>

#include <brood/evaluators/real.hpp>

namespace brood {

RealTable::RealTable(Context& context, Rows<const float> rows, std::span<const std::uint32_t> picks,
                     std::span<const float> weights) {
  constexpr std::size_t kMaxRows = 1U << 30U;
  const std::size_t count = picks.empty() ? rows.count : picks.size();
  detail::require(count > 0 && count <= kMaxRows && rows.width > 1,
                  "a table has from 1 to 2^30 rows, an input and a target");
  detail::require(
      std::ranges::all_of(picks, [&rows](std::uint32_t pick) { return pick < rows.count; }),
      "a pick is past the table's last row");
  const auto sound = [](float weight) { return weight >= 0 && std::isfinite(weight); };
  detail::require(
      weights.empty() || (weights.size() == rows.count && std::ranges::all_of(weights, sound)),
      "each row needs a finite weight of at least 0");
  const auto picked = [&](std::size_t row) {
    const std::size_t place = row < count ? row : row % count;
    return picks.empty() ? place : picks[place];
  };
  const std::size_t stride =
      detail::ceil_div<std::size_t>(count, RealCases::kTile) * RealCases::kTile;
  context.require_memory(static_cast<double>(stride * rows.width * sizeof(float)), "the table");
  values_ = Buffer<float>(context, stride * (rows.width + (weights.empty() ? 0 : 1)));

  // A cache line of each row at a time. The padding repeats the rows, so it holds nothing unusual.
  constexpr std::size_t kAtOnce = 16;
  std::vector<float> columns;
  for (std::size_t first = 0; first < rows.width; first += kAtOnce) {
    const std::size_t width = std::min(kAtOnce, rows.width - first);
    columns.resize(width * stride);
    for (std::size_t row = 0; row < stride; ++row) {
      const std::span<const float> from = rows[picked(row)];
      for (std::size_t k = 0; k < width; ++k) columns[k * stride + row] = from[first + k];
    }
    copy(context, values_.span().subspan(first * stride, columns.size()), columns);
  }
  cases_ = {values_.span().data(), static_cast<std::uint32_t>(rows.width - 1),
            static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(stride)};
  if (weights.empty()) return;
  columns.resize(stride);
  for (std::size_t row = 0; row < stride; ++row) columns[row] = weights[picked(row)];
  copy(context, values_.span().last(stride), columns);
  cases_.weights = values_.span().last(stride).data();
}

}  // namespace brood
