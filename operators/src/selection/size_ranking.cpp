#include "size_ranking.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include <brood/launch.hpp>
#include <brood/operator.hpp>

namespace brood::detail {
namespace {

constexpr std::size_t kStretch = 128;
constexpr std::uint32_t kClasses = 256;
/// The class of a copy, and of an individual without a fitness.
constexpr std::uint32_t kUncounted = kClasses - 1;

/// Sizes are binned: one class for each size up to 127, then eight for each doubling.
BROOD_HD std::uint32_t class_of(std::uint32_t size) {
  std::uint32_t halvings = 0;
  for (; size >= 256; size /= 2) ++halvings;
  return size < 128 ? size : std::min(120 + 8 * halvings + size / 16, kUncounted - 1);
}

/// A sort key: the merit to 20 bits of mantissa, with ties going to the smaller size.
BROOD_HD double key_of(double merit, std::uint32_t size) {
  if (!std::isfinite(merit)) return merit;
  const auto bits = bit_cast<std::uint64_t>(merit);
  return bit_cast<double>(bits >> 32U << 32U | (std::signbit(merit) ? size : ~size));
}

/// Counts the individuals from the start of `stretch` up to `end` whose size class is at most
/// `own`.
BROOD_HD std::uint32_t no_larger(std::span<const std::uint8_t> classes, std::size_t stretch,
                                 std::size_t end, std::uint32_t own) {
  std::uint32_t count = 0;
  for (std::size_t k = stretch * kStretch; k < end; ++k) count += classes[k] <= own ? 1 : 0;
  return count;
}

}  // namespace

SizeRanking::SizeRanking(Context& context, std::size_t size)
    : ranking_(context, size),
      classes_(context, size),
      counts_(context, ceil_div(size, kStretch) * kClasses) {}

void SizeRanking::assign(const Population& population, std::span<double> merit) {
  Context& context = population.context();
  const Rows<const double> fitness = population.fitness();
  const std::span<const std::uint32_t> sizes = population.sizes();
  const Ordering ordering = population.ordering();
  for_each(context, merit.size(), [=] BROOD_HD(std::size_t i) {
    merit[i] = key_of(ordering.merit(fitness[i]), sizes[i]);
  });
  const std::span<const std::uint32_t> order = ranking_.rank(merit).order;

  const std::span classes = classes_.span().first(merit.size());
  for_each(context, classes.size(), [=] BROOD_HD(std::size_t place) {
    const double own = merit[order[place]];
    const bool copy = place > 0 && key_of(own, 0) == key_of(merit[order[place - 1]], 0);
    classes[place] = static_cast<std::uint8_t>(
        copy || own == kNoMerit ? +kUncounted : class_of(sizes[order[place]]));
  });

  const Rows<std::uint32_t> counts =
      rows(counts_.span(), kClasses).slice(0, ceil_div(classes.size(), kStretch));
  for_each(context, counts.flat().size(), [=] BROOD_HD(std::size_t i) {
    const std::size_t stretch = i / kClasses;
    counts.data[i] =
        stretch == 0 ? 0 : no_larger(classes, stretch - 1, stretch * kStretch, i % kClasses);
  });
  for_each_team(context, kClasses, [=] BROOD_HD(Team team, std::size_t own) {
    std::uint32_t before = 0;
    for (std::size_t first = 0; first < counts.count; first += team.size()) {
      const std::size_t stretch = first + team.rank();
      const bool real = stretch < counts.count;
      const std::uint32_t sum = before + team.scan(real ? counts[stretch][own] : 0, std::plus<>());
      if (real) counts[stretch][own] = sum;
      before = team.from(team.size() - 1, sum);
    }
  });

  for_each(context, classes.size(), [=] BROOD_HD(std::size_t place) {
    if (merit[order[place]] == kNoMerit) return;
    const std::uint32_t own = classes[place];
    const auto total = static_cast<double>(classes.size());
    const double ahead = own == kUncounted ? total
                                           : counts[place / kStretch][own] +
                                                 no_larger(classes, place / kStretch, place, own);
    merit[order[place]] = -(ahead + static_cast<double>(place) / total);
  });
}

}  // namespace brood::detail
