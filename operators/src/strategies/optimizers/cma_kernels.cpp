#include "cma_kernels.hpp"

#include <brood/launch.hpp>

#include "variation/genes.hpp"

namespace brood::detail {

void draw_normal(Context& context, Rows<double> z, Streams streams) {
  for_each_team(context, z.count, [=] BROOD_HD(Team team, std::size_t i) {
    for_each_gene(team, streams[i], z.width,
                  [&](std::size_t k, Rng& rng) { z[i][k] = rng.normal(); });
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
