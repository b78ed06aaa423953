// Turns an operator written for one individual into the batch interface, with its kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/launch.hpp>
#include <brood/operator.hpp>

namespace brood::detail {
inline namespace BROOD_COMPILER_NAMESPACE {

/// Forwards the optional members of a plain struct.
template <class Base, class Plain>
class Adapter : public Base {
 public:
  void options(Options& options) override {
    if constexpr (requires { plain_.options(options); }) plain_.options(options);
  }

 protected:
  Plain plain_{};
};

template <class Base, class Plain>
class VariationAdapter : public Adapter<Base, Plain> {
 public:
  using Genomes = typename Plain::Space;

  void setup(const Space& space) override {
    space_ = space.as<Genomes>();
    if constexpr (requires { this->plain_.setup(space_); }) this->plain_.setup(space_);
  }

 protected:
  Genomes space_{};
};

template <class Plain>
class SelectionOf final : public Adapter<Selection, Plain> {
 public:
  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams streams) override {
    const Plain plain = this->plain_;
    for_each(population.context(), picks.size(), [=] BROOD_HD(std::size_t i) {
      Rng rng = streams[i];
      picks[i] = static_cast<std::uint32_t>(plain.select(rng, merit));
    });
  }
};

template <class Plain>
class InitializationOf final : public VariationAdapter<Initialization, Plain> {
 public:
  void initialize(Population& population, Streams streams) override {
    const auto genomes = population.genomes<typename Plain::Space::Gene>();
    const Plain plain = this->plain_;
    const auto space = this->space_;
    for_each_team(population.context(), genomes.count, [=] BROOD_HD(Team team, std::size_t i) {
      Rng rng = streams[i];
      plain.initialize(team, rng, space, genomes[i]);
    });
  }
};

template <class Genomes, class Gene>
BROOD_HD void copy_genome(Team team, const Genomes& space, std::span<Gene> to,
                          std::span<const Gene> from) {
  if constexpr (requires { space.copy(team, to, from); }) {
    space.copy(team, to, from);
  } else {
    team.copy(to.data(), from.data(), from.size());
  }
}

template <class Plain>
class CrossoverOf final : public VariationAdapter<Crossover, Plain> {
 public:
  void cross(Population& children, std::size_t first, const Crossover::Matings& matings,
             Streams streams) override {
    using Gene = typename Plain::Space::Gene;
    const auto to = children.genomes<Gene>();
    const auto from = matings.parents->genomes<const Gene>();
    const Plain plain = this->plain_;
    const auto space = this->space_;
    for_each_team(children.context(), matings.mothers.size(),
                  [=] BROOD_HD(Team team, std::size_t i) {
                    copy_genome(team, space, to[first + i], from[matings.mothers[i]]);
                    if (matings.crossed[i] == 0) return;
                    Rng rng = streams[i];
                    plain.cross(team, rng, space, to[first + i], from[matings.fathers[i]]);
                  });
  }
};

template <class Plain>
class MutationOf final : public VariationAdapter<Mutation, Plain> {
 public:
  void mutate(Population& population, std::size_t first, std::span<const std::uint8_t> chosen,
              Streams streams) override {
    const auto genomes = population.genomes<typename Plain::Space::Gene>();
    const Plain plain = this->plain_;
    const auto space = this->space_;
    for_each_team(population.context(), chosen.size(), [=] BROOD_HD(Team team, std::size_t i) {
      if (chosen[i] == 0) return;
      Rng rng = streams[i];
      plain.mutate(team, rng, space, genomes[first + i]);
    });
  }
};

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood::detail
