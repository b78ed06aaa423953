// What operators on genomes of fixed length share.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include <brood/options.hpp>
#include <brood/rng.hpp>
#include <brood/team.hpp>

namespace brood::detail {

/// Calls `body(gene, rng)` for each gene. A few neighbours share a stream, since Philox makes four
/// numbers at a time.
template <class Body>
BROOD_HD void for_each_gene(Team team, const Rng& rng, std::size_t genes, Body body) {
  constexpr std::size_t kTogether = 4;
  team.for_each(ceil_div(genes, kTogether), [&](std::size_t group) {
    Rng own = rng.part(group);
    for (std::size_t i = group * kTogether; i < std::min(genes, (group + 1) * kTogether); ++i)
      body(i, own);
  });
}

/// How many of a genome's genes a mutation changes.
struct GeneRate {
  /// The chance for each gene: 1 / length, unless the user sets it.
  std::optional<float> rate;

  void options(Options& options) {
    options.add("gene-rate", rate, "the chance that a mutation changes a gene; 1/size if not given")
        .range(0, 1);
  }
  void setup(int size) { rate = rate.value_or(1 / static_cast<float>(size)); }

  /// Calls `change(gene)` for each that is drawn, skipping from one to the next.
  template <class Change>
  BROOD_HD void for_each(Rng& rng, std::size_t genes, Change change) const {
    const float chance = rate.value_or(0);
    for (std::size_t i = rng.failures(chance); i < genes; i += 1 + rng.failures(chance)) change(i);
  }
};

/// The places where an n-point crossover changes parent.
struct CutPoints {
  static constexpr std::uint32_t kMax = 16;
  std::uint32_t count = 2;

  void options(Options& options) {
    options.add("points", count, "places where the parent changes").range(1, kMax);
  }

  /// Calls `take(begin, end)` for each stretch that comes from the mate.
  template <class Take>
  BROOD_HD void for_each(Rng& rng, std::uint32_t genes, Take take) const {
    // Distinct cuts in ascending order: each is drawn from the places still free, and inserted.
    std::array<std::uint32_t, kMax + 1> cuts;
    const std::uint32_t wanted = std::min(count, genes - 1);
    for (std::uint32_t drawn = 0; drawn < wanted; ++drawn) {
      std::uint32_t cut = 1 + rng.below(genes - 1 - drawn);
      std::uint32_t place = 0;
      for (; place < drawn && cuts[place] <= cut; ++place) ++cut;
      for (std::uint32_t i = drawn; i > place; --i) cuts[i] = cuts[i - 1];
      cuts[place] = cut;
    }
    cuts[wanted] = genes;
    for (std::uint32_t i = 0; i < wanted; i += 2) take(cuts[i], cuts[i + 1]);
  }
};

}  // namespace brood::detail
