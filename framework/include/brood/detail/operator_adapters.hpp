// Turns an operator written for one individual into the batch interface, with its kernel.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/detail/adapter.hpp>
#include <brood/detail/contracts.hpp>
#include <brood/detail/prefetch.hpp>
#include <brood/operator.hpp>

namespace brood::detail {

template <class Genomes, class Gene>
BROOD_HD void copy_genome(Team team, const Genomes& space, std::span<Gene> to,
                          std::span<const Gene> from) {
  if constexpr (requires { space.copy(team, to, from); }) {
    space.copy(team, to, from);
  } else {
    team.copy(to.data(), from.data(), from.size());
  }
}

/// What every variation's kernel holds. Each kernel below is called with a team if the operator
/// takes one.
template <class Plain>
struct VariationKernel {
  using Gene = typename Plain::Space::Gene;

  Plain plain;
  typename Plain::Space space;
  Rows<Gene> genomes;
  Streams streams;
};

template <class Plain>
struct Initializing : VariationKernel<Plain> {
  template <class... Shared>
  BROOD_HD void run(std::size_t i, Shared... team) const {
    Rng rng = this->streams[i];
    this->plain.initialize(team..., rng, this->space, view_of(this->space, this->genomes[i]));
  }
};

template <class Plain>
struct Crossing : VariationKernel<Plain> {
  Rows<const typename VariationKernel<Plain>::Gene> parents;
  Crossover::Matings matings;

  template <class... Shared>
  BROOD_HD void run(std::size_t i, Shared... team) const {
    if constexpr (sizeof...(team) > 0) copy(team..., i);
    if (matings.crossed[i] == 0) return;
    Rng rng = this->streams[i];
    this->plain.cross(team..., rng, this->space, view_of(this->space, this->genomes[i]),
                      view_of(this->space, parents[matings.fathers[i]]));
  }
  BROOD_HD void copy(Team team, std::size_t i) const {
    // The CPU's prefetcher cannot predict the next parent, but follows once its first lines are
    // fetched.
    if (const std::size_t next = i + 1; !kOnGpu && next < this->genomes.count) {
      constexpr std::size_t kLines = 4;
      prefetch(parents[matings.mothers[next]], kLines);
      prefetch(parents[matings.fathers[next]], kLines);
      prefetch(this->genomes[next], kLines);
    }
    copy_genome(team, this->space, this->genomes[i], parents[matings.mothers[i]]);
  }
};

template <class Plain>
struct Mutating : VariationKernel<Plain> {
  std::span<const std::uint8_t> chosen;

  template <class... Shared>
  BROOD_HD void run(std::size_t i, Shared... team) const {
    if (chosen[i] == 0) return;
    Rng rng = this->streams[i];
    this->plain.mutate(team..., rng, this->space, view_of(this->space, this->genomes[i]));
  }
};

template <class Plain>
struct Copying : Crossing<Plain> {
  BROOD_HD void run(std::size_t i, Team team) const { this->copy(team, i); }
};

template <class Kernel>
struct Launched {
  Kernel kernel;
  BROOD_HD void operator()(std::size_t i) const { kernel.run(i); }
  BROOD_HD void operator()(Team team, std::size_t i) const { kernel.run(i, team); }
};

inline namespace BROOD_COMPILER_NAMESPACE {

template <bool kTeams, class Kernel>
void run_on_genomes(Context& context, const Kernel& kernel) {
  if constexpr (kTeams) {
    for_each_team(context, kernel.genomes.count, Launched<Kernel>{kernel});
  } else {
    for_each(context, kernel.genomes.count, Launched<Kernel>{kernel});
  }
}

template <class Plain>
class SelectionOf final : public Adapter<Selection, Plain>, public OnlyLaunches {
 public:
  void select(const Population& population, std::span<const double> merit,
              std::span<std::uint32_t> picks, Streams streams) override {
    const Plain plain = this->plain_;
    for_each(population.context(), picks.size(), [=] BROOD_HD(std::size_t i) {
      Rng rng = streams[i];
      // A wrong index would make a kernel read outside the population.
      const auto pick = static_cast<std::size_t>(plain.select(rng, merit));
      picks[i] = static_cast<std::uint32_t>(std::min(pick, merit.size() - 1));
    });
  }
};

template <class Base, class Plain>
class VariationAdapter : public Adapter<Base, Plain>, public OnlyLaunches {
 public:
  void setup(const Space& space) override {
    space_ = space.as<typename Plain::Space>();
    if constexpr (requires { this->plain_.setup(space_); }) this->plain_.setup(space_);
  }

 protected:
  VariationKernel<Plain> writing(Population& population, std::size_t first, std::size_t count,
                                 Streams streams) const {
    return {this->plain_, space_,
            population.genomes<typename Plain::Space::Gene>().slice(first, count), streams};
  }

 private:
  typename Plain::Space space_{};
};

template <class Plain>
class InitializationOf final : public VariationAdapter<Initialization, Plain> {
 public:
  void initialize(Population& population, Streams streams) override {
    run_on_genomes<Initializes<Plain, Team>>(
        population.context(),
        Initializing<Plain>{this->writing(population, 0, population.size(), streams)});
  }
};

template <class Plain>
class CrossoverOf final : public VariationAdapter<Crossover, Plain> {
 public:
  void cross(Population& children, std::size_t first, const Crossover::Matings& matings,
             Streams streams) override {
    const Crossing<Plain> kernel{this->writing(children, first, matings.mothers.size(), streams),
                                 matings.parents->genomes<const typename Plain::Space::Gene>(),
                                 matings};
    if constexpr (!Crosses<Plain, Team>)
      run_on_genomes<true>(children.context(), Copying<Plain>{kernel});
    run_on_genomes<Crosses<Plain, Team>>(children.context(), kernel);
  }
};

template <class Plain>
class MutationOf final : public VariationAdapter<Mutation, Plain> {
 public:
  void mutate(Population& population, std::size_t first, std::span<const std::uint8_t> chosen,
              Streams streams) override {
    run_on_genomes<Mutates<Plain, Team>>(
        population.context(),
        Mutating<Plain>{this->writing(population, first, chosen.size(), streams), chosen});
  }
};

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood::detail
