// Crossovers that keep a network's neurons or layers whole.
#include <array>
#include <cmath>
#include <string>

#include <brood/internal/statistics_reducer.hpp>

#include "catalog.hpp"
#include "genes.hpp"
#include "network_blocks.hpp"

namespace brood::detail {
namespace networks {

/// What comes from one parent as a whole. A threshold stays with its neuron.
enum class Unit : std::uint8_t { weight, incoming, outgoing, layer };

BROOD_HD std::uint32_t neurons_before(const Networks& space, std::uint32_t layer) {
  std::uint32_t count = 0;
  for (const Networks::Layer& earlier : space.layers().first(layer)) count += earlier.width;
  return count;
}

BROOD_HD std::uint32_t count_units(const Networks& space, Unit unit) {
  if (unit == Unit::weight) return count_weights(space);
  if (unit == Unit::layer) return space.layer_count - 1;
  return neurons_before(space, space.layer_count) - (unit == Unit::incoming ? space.inputs() : 0);
}

/// A weight's unit is first + per_input * input + per_neuron * neuron.
struct Numbering {
  std::uint32_t first;
  std::uint32_t per_input;
  std::uint32_t per_neuron;
};

BROOD_HD Numbering numbering(const Networks& space, const NetworkBlock& block, Unit unit) {
  if (unit == Unit::weight) return {block.before, 1, block.matrix.inputs};
  if (unit == Unit::layer) return {block.to - 1, 0, 0};
  if (unit == Unit::incoming) return {neurons_before(space, block.to) - space.inputs(), 0, 1};
  return {neurons_before(space, block.from), block.thresholds ? 0U : 1U,
          block.thresholds ? 1U : 0U};
}

/// Gives each unit to the father with one chance.
struct ByChance {
  std::uint64_t key;
  std::uint64_t bound;

  BROOD_HD ByChance(Rng& rng, double chance)
      : key(mix(rng.bits())), bound(static_cast<std::uint64_t>(chance * 0x1p32)) {}
  // Any thread may ask about any unit in any order, so the draw is a hash of the unit.
  BROOD_HD bool operator()(std::uint32_t unit) const { return mix(key + unit) >> 32U < bound; }
};

struct ByCuts {
  std::array<std::array<std::uint32_t, 2>, CutPoints::kMax / 2> stretches{};

  BROOD_HD ByCuts(Rng& rng, CutPoints cuts, std::uint32_t units) {
    std::size_t count = 0;
    cuts.for_each(rng, units, [&](std::uint32_t begin, std::uint32_t end) {
      stretches[count++] = {begin, end};
    });
  }
  BROOD_HD bool operator()(std::uint32_t unit) const {
    bool inside = false;
    for (const auto& stretch : stretches) inside |= unit >= stretch[0] && unit < stretch[1];
    return inside;
  }
};

struct Mating {
  Networks space;
  Unit unit;
  Rows<std::uint32_t> children;
  Rows<const std::uint32_t> parents;
  Crossover::Matings matings;
  Streams streams;
};

/// `choose(rng, mother, father)` gives a function that says whether a unit is the father's.
template <class Choose>
void mate(Context& context, const Mating& mating, Choose choose) {
  for_each_team(context, mating.children.count, [=] BROOD_HD(Team team, std::size_t i) {
    const std::span child = mating.children[i];
    const std::span mother = mating.parents[mating.matings.mothers[i]];
    const std::span father = mating.parents[mating.matings.fathers[i]];
    if (mating.matings.crossed[i] == 0) return team.copy(child.data(), mother.data(), child.size());

    Rng rng = mating.streams[i];
    const auto fathers = choose(rng, mating.matings.mothers[i], mating.matings.fathers[i]);
    for_each_block(mating.space, [&](const NetworkBlock& block) {
      const Numbering units = numbering(mating.space, block, mating.unit);
      for_each_word(team, block.matrix, [&](WeightWord word) {
        const std::uint32_t base = units.first + units.per_neuron * word.neuron;
        std::uint32_t mask = units.per_input == 0 && fathers(base) ? ~0U : 0;
        for (std::uint32_t input = word.first; input < word.end && units.per_input > 0; ++input) {
          if (fathers(base + input)) mask |= block.matrix.mask_of(input);
        }
        child[word.index] = (mother[word.index] & ~mask) | (father[word.index] & mask);
      });
    });
  });
}

class UnitCrossover : public Crossover, public OnlyLaunches {
 public:
  using Space = Networks;

  void options(Options& options) override {
    options
        .add("crossover-unit", unit_name_,
             "what a parent gives whole: a weight, those into or out of a neuron, or a layer's")
        .choices(kUnitNames);
  }
  void setup(const brood::Space& space) final { space_ = space.as<Networks>(); }

  void cross(Population& children, std::size_t first, const Matings& matings,
             Streams streams) final {
    const auto unit =
        static_cast<Unit>(std::ranges::find(kUnitNames, unit_name_) - kUnitNames.begin());
    run(children.context(),
        {space_, unit, children.genomes<std::uint32_t>().slice(first, matings.mothers.size()),
         matings.parents->genomes<const std::uint32_t>(), matings, streams});
  }

 private:
  static inline const std::vector<std::string> kUnitNames{"weight", "incoming", "outgoing",
                                                          "layer"};

  virtual void run(Context& context, const Mating& mating) = 0;

  std::string unit_name_ = "incoming";
  Networks space_;
};

class Uniform final : public UnitCrossover {
 public:
  struct Choice {
    BROOD_HD ByChance operator()(Rng& rng, std::uint32_t /*mother*/,
                                 std::uint32_t /*father*/) const {
      return {rng, 0.5};
    }
  };

  void run(Context& context, const Mating& mating) override { mate(context, mating, Choice{}); }
};

class Points final : public UnitCrossover {
 public:
  struct Choice {
    CutPoints cuts;
    std::uint32_t units;

    BROOD_HD ByCuts operator()(Rng& rng, std::uint32_t /*mother*/, std::uint32_t /*father*/) const {
      return {rng, cuts, units};
    }
  };

  void options(Options& options) override {
    UnitCrossover::options(options);
    cuts_.options(options);
  }
  void run(Context& context, const Mating& mating) override {
    mate(context, mating, Choice{cuts_, count_units(mating.space, mating.unit)});
  }

 private:
  CutPoints cuts_;
};

/// Favours each parent in proportion to how far its fitness is from the population's worst.
class Weighted final : public UnitCrossover {
 public:
  struct Choice {
    Rows<const double> fitness;
    std::span<const std::uint32_t> worst;

    [[nodiscard]] BROOD_HD double lead(std::uint32_t parent) const {
      const double gap = std::fabs(fitness[parent][0] - fitness[worst[0]][0]);
      return gap > 0 ? std::min(gap, 1e300) : 0;  // NaN leads nobody.
    }
    BROOD_HD ByChance operator()(Rng& rng, std::uint32_t mother, std::uint32_t father) const {
      const double both = lead(mother) + lead(father);
      return {rng, both > 0 ? lead(father) / both : 0.5};
    }
  };

  void reserve(const Population& parents) override {
    reversed_ = StatisticsReducer(parents.context(), parents.size(), parents.ordering().reversed());
  }
  void run(Context& context, const Mating& mating) override {
    reversed_.run(*mating.matings.parents);
    mate(context, mating, Choice{mating.matings.parents->fitness(), reversed_.best()});
  }

 private:
  StatisticsReducer reversed_;
};

}  // namespace networks

void register_network_crossovers(Registry& registry) {
  using namespace networks;
  registry.crossover<Uniform>("uniform", "takes each weight, neuron or layer from either parent");
  registry.crossover<Weighted>("weighted", "is uniform, but favours the fitter parent");
  registry.crossover<Points>("n-point", "takes stretches of weights, neurons or layers in turn");
}

}  // namespace brood::detail
