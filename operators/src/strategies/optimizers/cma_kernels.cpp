#include "cma_kernels.hpp"

#include <brood/launch.hpp>

namespace brood::detail {

void draw_normal(Context& context, Rows<double> z, Streams streams) {
  // Philox makes four numbers at a time. They lie apart, so that a team writes neighbours together.
  const auto groups = static_cast<std::uint32_t>(ceil_div<std::size_t>(z.width, 4));
  for_each_team(context, z.count, [=] BROOD_HD(Team team, std::size_t i) {
    const Rng stream = streams[i];
    const std::span<double> row = z[i];
    team.for_each(groups, [&](std::size_t group) {
      Rng rng = stream.part(group);
      for (std::uint32_t n = 0; n < 4; ++n) {
        const float value = rng.normal();
        if (const std::size_t k = group + std::size_t{n} * groups; k < row.size()) row[k] = value;
      }
    });
  });
}

void place_samples(const Population& candidates, std::span<const Edge> edges,
                   std::span<const double> mean, double sigma, Rows<const double> steps) {
  const Reals space = candidates.layout().space.as<Reals>();
  const Rows<double> genomes = candidates.genomes<double>();
  for_each_team(candidates.context(), genomes.count, [=] BROOD_HD(Team team, std::size_t i) {
    team.for_each(genomes.width, [&](std::size_t k) {
      const Edge edge = edges[k];
      const std::size_t own = edge.coordinate;
      const double x = own < mean.size() ? fold(mean[own] + sigma * steps[i][own], edge.lower) : 0;
      genomes[i][k] = edge.gene(space, k, x);
    });
  });
}

void weigh_samples(Context& context, std::span<const std::uint32_t> order,
                   std::span<const double> by_place, std::span<const double> merit,
                   std::span<double> weights, std::span<double> marks) {
  for_each(context, order.size(), [=] BROOD_HD(std::size_t place) {
    weights[order[place]] = by_place[place];
    if (place < 2) marks[place] = merit[order[place * (order.size() / 2)]];
  });
}

}  // namespace brood::detail
