#include <algorithm>
#include <numeric>
#include <vector>

#include <brood/internal/dominance.hpp>

namespace brood::detail {

Population pareto_front(const Population& population) {
  Context& context = population.context();
  const Ordering& ordering = population.ordering();
  const std::vector<double> fitness = download(context, population.fitness().flat());
  std::vector<double> values;
  for (std::size_t i = 0; i < population.size(); ++i) {
    for (std::size_t k = 0; k < ordering.objectives(); ++k)
      values.push_back(ordering.merit(rows(std::span(fitness), ordering.width())[i], k));
  }
  const Rows<double> merit = rows(std::span(values), ordering.objectives());

  // In this order nothing is dominated by what comes after it.
  std::vector<std::uint32_t> order(population.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(merit[b], merit[a]);
  });
  std::vector<std::uint32_t> front;
  for (const std::uint32_t candidate : order) {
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
