// Drawing a network's weights, and changing some of them.
#include <array>
#include <cmath>
#include <optional>

#include "catalog.hpp"
#include "network_blocks.hpp"

namespace brood::detail {
namespace networks {

using Genome = std::span<std::uint32_t>;

/// Where the values of a block's floats and bytes lie.
struct Range {
  float centre = 0;
  /// What a standard deviation of 1 means here.
  float unit = 1;
  float limit = 0;

  BROOD_HD explicit Range(const Networks& space) : limit(space.limit) {}

  /// A threshold is matched to its layer's sums, which bit and sign weights make large.
  BROOD_HD Range(const Networks& space, const NetworkBlock& block) : Range(space) {
    if (!block.thresholds) return;
    float counted = 0;
    for (const Networks::Link& link : space.links()) {
      if (link.to != block.to || link.matrix.bits() > 1) continue;
      const auto inputs = static_cast<float>(link.matrix.inputs);
      const Activation source = space.all_layers[link.from].activation;
      const bool positive = source == Activation::step || source == Activation::sigmoid;
      counted += inputs;
      if (positive && link.matrix.weights == Weights::bit) centre += inputs / 4;
    }
    unit = std::sqrt(std::max(counted, 1.F));
    limit = space.threshold_limit(block.to);
  }

  [[nodiscard]] BROOD_HD float clamp(float value) const {
    return std::min(std::max(value, -limit), +limit);
  }
};

/// A new value, whatever the old one.
struct Draw {
  float sigma = 0.5F;

  void options(Options& options) {
    options.add("init-sigma", sigma, "the standard deviation of a new float or byte weight")
        .range(0, 1000);
  }

  BROOD_HD float operator()(Rng& rng, Weights weights, const Range& range, float /*old*/) const {
    if (weights == Weights::bit || weights == Weights::sign) return rng.bits() % 2 == 0 ? -1 : 1;
    return range.clamp(range.centre + range.unit * sigma * rng.normal());
  }
};

/// A value near the old one.
struct Perturbation {
  float sigma = 0.2F;

  void options(Options& options) {
    options.add("weight-sigma", sigma, "the standard deviation of a float or byte weight's change")
        .range(0, 1000);
  }

  BROOD_HD float operator()(Rng& rng, Weights weights, const Range& range, float old) const {
    if (weights == Weights::bit || weights == Weights::sign) return old > 0 ? -1 : 1;
    float change = range.unit * sigma * rng.normal();
    // A byte moves by at least one step, or a small sigma would do nothing.
    if (weights == Weights::byte && std::fabs(change) < WeightMatrix::kByteUnit) {
      change = std::copysign(WeightMatrix::kByteUnit, change);
    }
    return range.clamp(old + change);
  }
};

struct Random {
  using Space = Networks;
  Draw draw;
  bool all_floats = false;

  void options(Options& options) { draw.options(options); }
  void setup(const Networks& space) { all_floats = space.alias().has_value(); }

  BROOD_HD void initialize(Team team, Rng& rng, const Networks& space, Genome genome) const {
    // The blocks then make no difference, and small ones would leave most of a team idle.
    if (all_floats) {
      return team.for_each(genome.size(), [&](std::size_t i) {
        Rng own = rng.part(i);
        genome[i] = bit_cast<std::uint32_t>(draw(own, Weights::real, Range(space), 0));
      });
    }
    for_each_block(space, [&](const NetworkBlock& block) {
      const WeightMatrix& matrix = block.matrix;
      const Range range(space, block);
      for_each_word(team, matrix, [&](WeightWord word) {
        Rng own = rng.part(word.index);
        genome[word.index] =
            matrix.bits() == 1 ? own.bits() & bits_before(word.end - word.first, 0) : 0;
        for (std::uint32_t input = word.first; input < word.end && matrix.bits() > 1; ++input) {
          matrix.set(genome, input, word.neuron, draw(own, matrix.weights, range, 0));
        }
      });
    });
  }
};

BROOD_HD bool coprime(std::uint32_t a, std::uint32_t b) {
  while (b != 0) {
    const std::uint32_t rest = a % b;
    a = b;
    b = rest;
  }
  return a == 1;
}

/// Gives some weights and thresholds the value that `Change` makes of theirs.
template <class Change>
struct WeightMutation {
  using Space = Networks;
  std::optional<float> rate;
  std::uint32_t count = 0;
  Change change;
  bool all_floats = false;

  void options(Options& options) {
    options
        .add("gene-rate", rate,
             "the chance that a mutation changes a weight; 1/sqrt(weights) if not given")
        .range(0, 1);
    options.add("gene-count", count, "unless 0, exactly this many weights change instead");
    change.options(options);
  }
  void setup(const Networks& space) {
    rate = rate.value_or(1 / std::sqrt(static_cast<float>(count_weights(space))));
    all_floats = space.alias().has_value();
  }

  BROOD_HD void mutate(Team team, Rng& rng, const Networks& space, Genome genome) const {
    if (count == 0) {
      team.for_each(kStripes, [&](std::size_t member) {
        const auto stripe = static_cast<std::uint32_t>(member);
        Rng own = rng.part(stripe);
        if (all_floats && rate >= 1.F) return every_float(own, Range(space), genome, stripe);
        if (all_floats) return floats_by_chance(own, Range(space), genome, stripe);
        by_chance(own, space, genome, stripe);
      });
    } else if (team.rank() == 0) {
      by_count(rng, space, genome);
    }
  }

 private:
  /// Every device shares out the words in the same way.
  static constexpr std::uint32_t kStripes = 32;

  BROOD_HD void apply(Rng& rng, const WeightMatrix& matrix, const Range& range, Genome genome,
                      std::uint32_t input, std::uint32_t neuron) const {
    matrix.set(genome, input, neuron,
               change(rng, matrix.weights, range, matrix.get(genome, input, neuron)));
  }

  /// Skips from one drawn weight to the next, through every kStripes-th word of each block.
  BROOD_HD void by_chance(Rng& rng, const Networks& space, Genome genome,
                          std::uint32_t stripe) const {
    const float chance = rate.value_or(0);
    std::uint64_t next = rng.failures(chance);
    for_each_block(space, [&](const NetworkBlock& block) {
      const WeightMatrix& matrix = block.matrix;
      const std::uint64_t slots =
          (matrix.words() + kStripes - 1 - stripe) / kStripes * matrix.per_word();
      if (next < slots) {
        const Range range(space, block);
        for (; next < slots; next += 1 + rng.failures(chance)) {
          const std::uint64_t bit = next * matrix.bits();
          const auto word = static_cast<std::uint32_t>(bit / 32 * kStripes + stripe);
          const std::uint32_t input =
              (word / matrix.neurons * 32 + static_cast<std::uint32_t>(bit % 32)) / matrix.bits();
          if (input < matrix.inputs)
            apply(rng, matrix, range, genome, input, word % matrix.neurons);
        }
      }
      next -= slots;
    });
  }

  /// The same where the blocks make no difference, which saves most of the work.
  BROOD_HD void floats_by_chance(Rng& rng, const Range& range, Genome genome,
                                 std::uint32_t stripe) const {
    const auto gap = [&] { return std::size_t{kStripes} * rng.failures(rate.value_or(0)); };
    for (std::size_t i = stripe + gap(); i < genome.size(); i += kStripes + gap()) {
      genome[i] =
          bit_cast<std::uint32_t>(change(rng, Weights::real, range, bit_cast<float>(genome[i])));
    }
  }

  /// The same at a rate of 1. A generator's block serves four weights, whose loads overlap its
  /// work.
  BROOD_HD void every_float(Rng& rng, const Range& range, Genome genome,
                            std::uint32_t stripe) const {
    constexpr std::uint32_t kAtOnce = 4;
    const auto genes = static_cast<std::uint32_t>(genome.size());
    for (std::uint32_t first = stripe; first < genes; first += kAtOnce * kStripes) {
      const auto place = [first](std::uint32_t k) { return first + k * kStripes; };
      std::array<float, kAtOnce> values{};
      for (std::uint32_t k = 0; k < kAtOnce; ++k) {
        if (place(k) < genes) values[k] = bit_cast<float>(genome[place(k)]);
      }
#ifdef __CUDA_ARCH__
#pragma unroll
#endif
      for (float& value : values) value = change(rng, Weights::real, range, value);
      for (std::uint32_t k = 0; k < kAtOnce; ++k) {
        if (place(k) < genes) genome[place(k)] = bit_cast<std::uint32_t>(values[k]);
      }
    }
  }

  /// A stride that shares no factor with the total meets no weight twice.
  BROOD_HD void by_count(Rng& rng, const Networks& space, Genome genome) const {
    const std::uint32_t total = count_weights(space);
    std::uint32_t stride = rng.below(total);
    while (!coprime(total, stride)) stride = rng.below(total);
    std::uint32_t chosen = rng.below(total);
    for (std::uint32_t left = std::min(count, total); left > 0; --left) {
      for_each_block(space, [&](const NetworkBlock& block) {
        const std::uint32_t i = chosen - block.before;
        if (i >= block.size()) return;
        apply(rng, block.matrix, Range(space, block), genome, i % block.matrix.inputs,
              i / block.matrix.inputs);
      });
      chosen = (chosen + stride) % total;
    }
  }
};

}  // namespace networks

void register_network_mutations(Registry& registry) {
  using namespace networks;
  registry.initialization<Random>("random", "draws normal weights, and fair bits and signs");
  registry.mutation<WeightMutation<Perturbation>>(
      "gaussian", "adds normal noise to some weights, or flips them if they are bits or signs");
  registry.mutation<WeightMutation<Draw>>("reset", "draws some weights anew");
}

}  // namespace brood::detail
