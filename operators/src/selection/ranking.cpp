#include "ranking.hpp"

#include <brood/launch.hpp>

namespace brood::detail {
namespace {

/// An integer that falls as `merit` rises.
BROOD_HD std::uint64_t sort_key(double merit) {
  constexpr std::uint64_t kSign = std::uint64_t{1} << 63U;
  const auto bits = bit_cast<std::uint64_t>(merit);
  return (bits & kSign) != 0 ? bits : ~bits & ~kSign;
}

}  // namespace

void fill_keys(Context& context, std::span<const double> merit, std::span<std::uint64_t> keys,
               std::span<std::uint32_t> order, bool keep_order) {
  for_each(context, merit.size(), [=] BROOD_HD(std::size_t i) {
    if (!keep_order) order[i] = static_cast<std::uint32_t>(i);
    keys[i] = sort_key(merit[order[i]]);
  });
}

void compute_merit(const Population& population, std::span<double> merit) {
  const Merits merits(population, 0);
  for_each(population.context(), merit.size(),
           [=] BROOD_HD(std::size_t i) { merit[i] = merits[i]; });
}

Ranking::Ranking(Context& context, std::size_t size)
    : context_(&context),
      keys_(context, size),
      order_(context, size),
      scratch_(context, Engine::backend(context).scratch_bytes(size)) {}

Ranks Ranking::sort(std::span<const double> merit, bool again) {
  const std::span keys = keys_.span().first(merit.size());
  const std::span order = order_.span().first(merit.size());
  fill_keys(*context_, merit, keys, order, again);
  Engine::backend(*context_).sort(keys, order, scratch_.span());
  return {order, keys};
}

}  // namespace brood::detail
