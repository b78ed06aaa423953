#include <brood/internal/dominance.hpp>
#include <brood/internal/row_copies.hpp>
#include <brood/strategy.hpp>

#include <algorithm>
#include <numeric>

namespace brood {

void Strategy::start_from(const Population& starts, Step /*step*/) {
  Population& first = candidates();
  std::vector<std::uint32_t> picks(std::max(starts.size(), first.size() / 16));
  for (std::size_t i = 0; i < picks.size(); ++i)
    picks[i] = static_cast<std::uint32_t>(i % starts.size());
  const Buffer<std::uint32_t> placed(first.context(), picks);
  detail::RowCopies copies(first.context(), picks.size(), {}, placed.span());
  copies.add(first.genomes<std::byte>().slice(0, picks.size()), starts.genomes<std::byte>());
  copies.launch();
  first.context().synchronize();
}

Population Strategy::front() const { return detail::pareto_front(population()); }

std::vector<std::uint32_t> Strategy::ranking() const {
  const std::vector<Quality> qualities = population().qualities();
  std::vector<std::uint32_t> order(qualities.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(
      order, [&](std::uint32_t a, std::uint32_t b) { return qualities[a].beats(qualities[b]); });
  return order;
}

}  // namespace brood
