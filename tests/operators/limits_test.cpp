#include <algorithm>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

/// The largest that any branch has been.
struct Extremes {
  std::size_t size = 0;
  std::size_t adf_size = 0;
  std::uint32_t depth = 0;
  std::uint64_t cost = 0;

  void add(const Programs& space, std::span<const Node> genome) {
    space.check(genome);
    for (std::uint32_t branch = 0; branch < space.branches(); ++branch) {
      const auto tree = space.tree(genome, branch);
      std::size_t& most_nodes = branch < space.adfs ? adf_size : size;
      most_nodes = std::max(most_nodes, tree.size());
      depth = std::max(depth, depth_of(tree));
      cost = std::max(cost, cost_of(space, genome, branch));
    }
  }
};

Extremes evolve(Settings settings, std::uint64_t count) {
  // The trees that are asked for are deeper than the limit.
  settings.insert({{"bits", "4"},
                   {"functions", "and,nor,not,if"},
                   {"population", "33"},
                   {"variation", "both"},
                   {"crossover-rate", "1"},
                   {"mutation-rate", "1"},
                   {"max-depth", "6"},
                   {"init-min-depth", "1"},
                   {"init-max-depth", "9"},
                   {"subtree-max-depth", "8"}});
  settings["crossover"] = GENERATE(from_range(names_of("crossover")));
  settings["mutation"] = GENERATE(from_range(names_of("mutation")));
  Search search(device(), registry(), "parity", configured(settings));
  const auto space = search.population().layout().space.as<Programs>();
  Extremes extremes;
  search.run(generations(count), [&](const Progress& /*progress*/) {
    const Genome genes = download(device(), search.population().genomes<Node>().flat());
    const auto genomes = rows(std::span(genes), space.genes());
    for (std::size_t i = 0; i < genomes.count; ++i) extremes.add(space, genomes[i]);
  });
  return extremes;
}

// Each limit must be reached, or the test would show nothing.

TEST_CASE("Trees reach their limits and never pass them", "[operators][device][large]") {
  const Extremes extremes = evolve({{"adfs", "0"}, {"max-size", "40"}}, 1000);
  CHECK(extremes.depth == 6);
  CHECK(extremes.size == 40);
}

TEST_CASE("ADFs reach their limits and never pass them", "[operators][device][large]") {
  const Extremes extremes =
      evolve({{"adfs", "3"}, {"max-size", "24"}, {"max-adf-size", "16"}, {"max-cost", "70"}}, 1000);
  CHECK(extremes.depth == 6);
  CHECK(extremes.size == 24);
  CHECK(extremes.adf_size == 16);
  CHECK(extremes.cost == 70);
}

TEST_CASE("A cost limit below the size limit holds too", "[operators][device]") {
  CHECK(evolve({{"adfs", GENERATE("0", "16")}, {"max-size", "255"}, {"max-cost", "11"}}, 10).cost ==
        11);
}

}  // namespace
}  // namespace brood::test
