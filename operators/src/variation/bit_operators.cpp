// Operators on bit strings, a word at a time.
#include <brood/vectors.hpp>

#include "catalog.hpp"
#include "genes.hpp"

namespace brood::detail {
namespace bits {

BROOD_HD void take(BitSpan child, BitView mate, std::size_t word, std::uint32_t mask) {
  child.words()[word] ^= (child.words()[word] ^ mate.words()[word]) & mask;
}

struct Random {
  using Space = Bits;

  BROOD_HD void initialize(Team team, Rng& rng, const Bits& space, BitSpan genome) const {
    for_each_gene(team, rng, space.genes(), [&](std::size_t word, Rng& own) {
      genome.words()[word] = own.bits() & bits_before(genome.size(), word);
    });
  }
};

struct UniformCrossover {
  using Space = Bits;

  BROOD_HD void cross(Team team, Rng& rng, const Bits& space, BitSpan child, BitView mate) const {
    for_each_gene(team, rng, space.genes(),
                  [&](std::size_t word, Rng& own) { take(child, mate, word, own.bits()); });
  }
};

struct PointCrossover {
  using Space = Bits;
  CutPoints cuts;

  void options(Options& options) { cuts.options(options); }

  BROOD_HD void cross(Team team, Rng& rng, const Bits& space, BitSpan child, BitView mate) const {
    cuts.for_each(rng, space.size, [&](std::uint32_t begin, std::uint32_t end) {
      team.for_each(ceil_div(end, 32U) - begin / 32, [&](std::size_t i) {
        const std::size_t word = begin / 32 + i;
        take(child, mate, word, bits_before(end, word) & ~bits_before(begin, word));
      });
    });
  }
};

struct Flip {
  using Space = Bits;
  GeneRate genes;

  void options(Options& options) { genes.options(options); }
  void setup(const Bits& space) { genes.setup(space.size); }

  BROOD_HD void mutate(Rng& rng, const Bits& /*space*/, BitSpan genome) const {
    genes.for_each(rng, genome.size(), [&](std::size_t i) { genome.flip(i); });
  }
};

}  // namespace bits

void register_bit_operators(Registry& registry) {
  registry.initialization<bits::Random>("random", kRandomSummary);
  registry.crossover<bits::UniformCrossover>("uniform", kUniformSummary);
  registry.crossover<bits::PointCrossover>("n-point", kPointSummary);
  registry.mutation<bits::Flip>("flip", "inverts some bits");
}

}  // namespace brood::detail
