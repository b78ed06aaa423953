#include "graph_fitness.hpp"

#include <limits>

#include <brood/launch.hpp>

namespace brood::detail {

void write_fitness(const Population& circuits, const Circuits& space,
                   std::span<const std::uint32_t> errors, std::span<const std::uint32_t> depths) {
  const Rows<const Circuits::Gene> genomes = circuits.genomes<Circuits::Gene>();
  const Rows<double> fitness = circuits.fitness();
  const std::span<std::uint32_t> sizes = circuits.sizes();
  for_each(circuits.context(), circuits.size(), [=] BROOD_HD(std::size_t i) {
    sizes[i] = space.view(genomes[i]).size();
    fitness[i][0] = errors[i] == 0 ? sizes[i] : std::numeric_limits<double>::quiet_NaN();
    if (space.trades_depth) fitness[i][1] = depths[i];
    if (space.depth_limit) fitness[i].back() = static_cast<double>(depths[i]) - *space.depth_limit;
  });
}

}  // namespace brood::detail
