#include <brood/detail/survey.hpp>

#include <algorithm>

#include <brood/launch.hpp>
#include <brood/operator.hpp>

namespace brood::detail {
namespace {

/// How many tallies one thread merges. Each level of the tree is a launch.
constexpr std::size_t kFanIn = 32;

/// `later` must cover higher indices than `tally`. The moments follow Chan, Golub and LeVeque.
BROOD_HD void merge(Tally& tally, const Tally& later) {
  tally.total_size += later.total_size;
  if (later.valid == 0) return;
  if (tally.valid == 0 || later.best_merit > tally.best_merit ||
      (later.best_merit == tally.best_merit && later.best_size < tally.best_size)) {
    tally.best_merit = later.best_merit;
    tally.best_fitness = later.best_fitness;
    tally.best = later.best;
    tally.best_size = later.best_size;
  }
  const auto before = static_cast<double>(tally.valid);
  tally.valid += later.valid;
  const double share = static_cast<double>(later.valid) / static_cast<double>(tally.valid);
  const double gap = later.mean - tally.mean;
  tally.mean += gap * share;
  tally.squared_deviations += later.squared_deviations + before * share * gap * gap;
}

struct Individuals {
  Rows<const double> fitness;
  std::span<const std::uint32_t> sizes;
  Direction direction;

  [[nodiscard]] BROOD_HD std::size_t size() const { return sizes.size(); }
  BROOD_HD Tally operator[](std::size_t i) const {
    const double value = fitness[i][0];
    const double merit = merit_of(value, direction);
    return {.valid = merit == kNoMerit ? 0U : 1U,
            .total_size = sizes[i],
            .mean = value,
            .best_merit = merit,
            .best_fitness = value,
            .best = static_cast<std::uint32_t>(i),
            .best_size = sizes[i]};
  }
};

template <class Level>
void merge_level(Context& context, Level level, std::span<Tally> merged,
                 std::span<std::uint32_t> best) {
  for_each(context, merged.size(), [=] BROOD_HD(std::size_t part) {
    Tally tally;
    const std::size_t end = std::min(level.size(), (part + 1) * kFanIn);
    for (std::size_t i = part * kFanIn; i < end; ++i) merge(tally, level[i]);
    merged[part] = tally;
    if (merged.size() == 1) best[0] = tally.best;
  });
}

std::size_t tallies_for(std::size_t size) {
  const std::size_t level = ceil_div(size, kFanIn);
  return level + (level > 1 ? tallies_for(level) : 0);
}

}  // namespace

Survey::Survey(Context& context, std::size_t size, Direction direction)
    : context_(&context),
      direction_(direction),
      tallies_(context, tallies_for(size)),
      best_(context, 1) {}

void Survey::run(const Population& population) {
  std::span<Tally> level = tallies_.span().first(ceil_div(population.size(), kFanIn));
  merge_level(*context_, Individuals{population.fitness(), population.sizes(), direction_}, level,
              best_.span());
  while (level.size() > 1) {
    const std::span next(level.data() + level.size(), ceil_div(level.size(), kFanIn));
    merge_level(*context_, level, next, best_.span());
    level = next;
  }
}

Tally Survey::total() const {
  Tally tally;
  copy(*context_, std::span(&tally, 1), tallies_.span().last(1));
  return tally;
}

}  // namespace brood::detail
