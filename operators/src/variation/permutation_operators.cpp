// Operators that keep a permutation one.
#include <algorithm>
#include <functional>
#include <utility>

#include <brood/vectors.hpp>

#include "catalog.hpp"

namespace brood::detail {
namespace permutations {

/// Two places in ascending order, distinct if the genome has two.
BROOD_HD std::pair<std::uint32_t, std::uint32_t> draw_places(Rng& rng, std::size_t genes) {
  const auto size = static_cast<std::uint32_t>(genes);
  const std::uint32_t a = rng.below(size);
  const std::uint32_t b = size > 1 ? (a + 1 + rng.below(size - 1)) % size : a;
  return {std::min(a, b), std::max(a, b)};
}

struct Shuffle {
  using Space = Permutations;

  BROOD_HD void initialize(Rng& rng, const Space& space, std::span<int> genome) const {
    for (int item = 0; item < space.size; ++item) {
      const std::uint32_t place = rng.below(item + 1);
      genome[item] = genome[place];
      genome[place] = item;
    }
  }
};

/// Davis's order crossover: a stretch stays, and the rest follows it in the mate's order.
struct OrderCrossover {
  using Space = Permutations;

  BROOD_HD void cross(Team team, Rng& rng, const Space& /*space*/, std::span<int> child,
                      std::span<const int> mate) const {
    // With no memory to spare, a high bit of child[v] says whether the item v is in the stretch.
    constexpr int kStays = 1 << 30;
    const std::pair places = draw_places(rng, child.size());
    const std::size_t size = child.size();
    const std::size_t after = places.second + 1;
    if (team.rank() == 0) {
      for (std::size_t i = places.first; i < after; ++i) child[child[i] & ~kStays] |= kStays;
    }

    std::uint32_t filled = 0;
    for (std::size_t read = 0; read < size; read += team.size()) {
      const std::size_t i = read + team.rank();
      const int item = i < size ? mate[wrap(after + i, size)] : 0;
      team.sync();
      const bool moves = i < size && (child[item] & kStays) == 0;
      const std::uint32_t count = filled + team.scan(moves ? 1U : 0U, std::plus<>());
      team.sync();
      if (moves) {
        int& place = child[wrap(after + count - 1, size)];
        place = (place & kStays) | item;
      }
      filled = team.from(team.size() - 1, count);
    }
    team.for_each(size, [&](std::size_t i) { child[i] &= ~kStays; });
  }

  BROOD_HD static std::size_t wrap(std::size_t place, std::size_t size) {
    return place < size ? place : place - size;
  }
};

struct Inversion {
  using Space = Permutations;

  BROOD_HD void mutate(Team team, Rng& rng, const Space& /*space*/, std::span<int> genome) const {
    const std::pair places = draw_places(rng, genome.size());
    team.for_each((places.second - places.first + 1) / 2, [&](std::size_t i) {
      std::swap(genome[places.first + i], genome[places.second - i]);
    });
  }
};

struct Swap {
  using Space = Permutations;

  BROOD_HD void mutate(Rng& rng, const Space& /*space*/, std::span<int> genome) const {
    const auto [a, b] = draw_places(rng, genome.size());
    std::swap(genome[a], genome[b]);
  }
};

}  // namespace permutations

void register_permutation_operators(Registry& registry) {
  using namespace permutations;
  registry.initialization<Shuffle>("random", kRandomSummary);
  registry.crossover<OrderCrossover>("order",
                                     "keeps a stretch, and takes the rest in the mate's order");
  registry.mutation<Inversion>("inversion", "reverses a stretch");
  registry.mutation<Swap>("swap", "exchanges two items");
}

}  // namespace brood::detail
