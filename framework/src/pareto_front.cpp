#include <algorithm>
#include <numeric>
#include <vector>

#include <brood/detail/dominance.hpp>

namespace brood::detail {

Population pareto_front(const Population& population, std::span<const Direction> directions) {
  Context& context = population.context();
  std::vector<double> values = download(context, population.fitness().flat());
  const Rows<double> merit = rows(std::span(values), directions.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = merit_of(values[i], directions[i % directions.size()]);
  }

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
        directions.size() > 2 ? front.size() : std::min<std::size_t>(front.size(), 1));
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
