#include <algorithm>
#include <numeric>
#include <vector>

#include <brood/internal/dominance.hpp>

namespace brood::detail {

std::vector<double> objective_merits(const Population& population) {
  const Ordering& ordering = population.ordering();
  const std::vector<double> fitness = download(population.context(), population.fitness().flat());
  std::vector<double> values;
  for (std::size_t i = 0; i < population.size(); ++i) {
    for (std::size_t k = 0; k < ordering.objectives(); ++k)
      values.push_back(ordering.merit(rows(std::span(fitness), ordering.width())[i], k));
  }
  return values;
}

std::vector<std::uint32_t> dictionary_order(Rows<const double> merits) {
  std::vector<std::uint32_t> order(merits.count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(merits[b], merits[a]);
  });
  return order;
}

Population pareto_front(const Population& population) {
  Context& context = population.context();
  const std::vector<double> values = objective_merits(population);
  const Rows<const double> merit = rows(std::span(values), population.ordering().objectives());
  std::vector<std::uint32_t> front;
  for (const std::uint32_t candidate : dictionary_order(merit)) {
    if (std::ranges::find(merit[candidate], kNoMerit) != merit[candidate].end()) continue;
    if (!front.empty() && std::ranges::equal(merit[front.back()], merit[candidate])) continue;
    // With two objectives, if any member dominates it then the latest does.
    const auto rivals = std::span(front).last(
        merit.width > 2 ? front.size() : std::min<std::size_t>(front.size(), 1));
    if (std::ranges::none_of(rivals, [&](std::uint32_t member) {
          return dominates(merit[member], merit[candidate]);
        })) {
      front.push_back(candidate);
    }
  }

  Population members(context, population.layout(), front.size());
  members.gather(0, population, Buffer<std::uint32_t>(context, front).span());
  return members;
}

}  // namespace brood::detail
