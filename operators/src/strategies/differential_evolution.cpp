// Differential evolution (Storn and Price, 1997). Each individual makes one trial, which takes its
// place unless it is worse.
#include <array>
#include <cmath>
#include <string>

#include <brood/internal/statistics_reducer.hpp>
#include <brood/vectors.hpp>

#include "catalog.hpp"
#include "elitist_strategy.hpp"
#include "variation/genes.hpp"

namespace brood::detail {
namespace de {

enum class Base : std::uint8_t { random, best, current_to_best };

/// Three individuals other than `own` and, as far as the population allows, than each other.
BROOD_HD std::array<std::uint32_t, 3> draw_others(Rng& rng, std::uint32_t size, std::uint32_t own) {
  const auto draw = [&](std::uint32_t taken, std::uint32_t a, std::uint32_t b) {
    while (true) {
      const std::uint32_t other = rng.below(size);
      if (size <= taken || (other != own && other != a && other != b)) return other;
    }
  };
  const std::uint32_t a = draw(1, own, own);
  const std::uint32_t b = draw(2, a, own);
  return {a, b, draw(3, a, b)};
}

/// A gene that would leave its bounds stays as it was, since putting it on them would crowd the
/// edges. Only from close by does it go there, so that an optimum on a bound is reached exactly.
template <class T>
BROOD_HD T bounded(const Bounded<T>& space, std::size_t k, T wanted, T old) {
  const T nearest =
      !(wanted > space.lowest(k)) ? space.lowest(k) : std::min(space.highest(k), wanted);
  const bool close = std::abs(nearest - old) <= (space.highest(k) - space.lowest(k)) / 100;
  return nearest == wanted || close ? nearest : old;
}

/// With `kScaled`, the genes stand for Variables.
template <class T, bool kScaled>
struct Trials {
  Bounded<T> space;
  Base base;
  bool exponential;
  float weight;
  float rate;
  Rows<const T> parents;
  Rows<T> trials;
  const std::uint32_t* best;
  Streams streams;

  BROOD_HD void operator()(Team team, std::size_t i) const {
    Rng rng = streams[i];
    const auto others =
        draw_others(rng, static_cast<std::uint32_t>(parents.count), static_cast<std::uint32_t>(i));
    const auto own = parents[i];
    const auto a = parents[others[0]];
    const auto b = parents[others[1]];
    const auto start = parents[base == Base::random ? others[2] : *best];
    const auto mutant = [&](std::size_t k) {
      const auto at = [&](std::span<const T> genome) {
        return kScaled ? space.position(k, genome[k]) : genome[k];
      };
      const T from =
          base == Base::current_to_best ? at(own) + weight * (at(start) - at(own)) : at(start);
      const T wanted = from + weight * (at(a) - at(b));
      return kScaled ? space.value_at(k, wanted) : bounded(space, k, wanted, own[k]);
    };

    const auto trial = trials[i];
    const std::size_t first = rng.below(space.size);  // One gene always comes from the mutant.
    if (exponential) {
      team.copy(trial.data(), own.data(), own.size());
      team.for_each(
          std::min<std::size_t>(1 + rng.failures(1 - rate), own.size()), [&](std::size_t n) {
            const std::size_t k = first + n < own.size() ? first + n : first + n - own.size();
            trial[k] = mutant(k);
          });
    } else {
      for_each_gene(team, rng, own.size(), [&](std::size_t k, Rng& gene_rng) {
        const std::array choices{own[k], mutant(k)};
        trial[k] = gene_rng.uniform() < rate || k == first ? choices[1] : choices[0];
      });
    }
  }
};

/// Each trial that is no worse than its parent replaces it.
template <class T>
struct Replacement {
  Ordering ordering;
  Rows<const T> trials;
  Rows<const double> scores;
  Rows<T> parents;
  Rows<double> fitness;

  BROOD_HD void operator()(Team team, std::size_t i) const {
    // If the parents were scored again, they follow the trials.
    const std::span<const double> own = scores.count > parents.count
                                            ? scores[parents.count + i]
                                            : std::span<const double>(fitness[i]);
    const bool replaced = ordering.merit(scores[i]) >= ordering.merit(own);
    if (replaced) team.copy(parents[i].data(), trials[i].data(), parents.width);
    team.sync();
    for (std::size_t k = 0; k < own.size() && team.rank() == 0; ++k)
      fitness[i][k] = replaced ? scores[i][k] : own[k];
  }
};

template <class T>
class DifferentialEvolution final : public ElitistStrategy {
 public:
  using Space = Bounded<T>;

  void options(Options& options) override {
    options.add("population", size_, "individuals, each with a trial in a generation")
        .range(1, kMaxPopulation);
    options.add("initialization", initialization_name_, "how the first generation is drawn");
    options.add("de-base", base_, "what a difference is added to")
        .choices({"random", "best", "current-to-best"});
    options.add("de-weight", weight_, "the factor F of a difference").range(0, 2);
    options.add("de-crossover", crossover_, "how the genes taken from the mutant lie")
        .choices({"binomial", "exponential"});
    options.add("de-crossover-rate", rate_, "the rate CR of genes taken from the mutant")
        .range(0, 1);
  }

  void setup(Context& context, const Task& task, Assembly& assembly) override {
    if (!task.state.empty()) throw InputError("the strategy de takes no problem with state");
    space_ = task.space.as<Space>();
    initialization_ = &assembly.make<Initialization>(initialization_name_, task.space);
    initialization_->setup(task.space);
    allocate(context, task, task.layout(), size_, size_);
    reducer_ = StatisticsReducer(context, size_, parents_.ordering());
  }

  void ask(Step step) override {
    open_pool(step);
    if (step.generation == 1)
      return initialization_->initialize(pool_, step.streams("initialization"));
    const Base base =
        base_ == "random" ? Base::random : (base_ == "best" ? Base::best : Base::current_to_best);
    if (base != Base::random) reducer_.run(parents_);
    if (space_.kinds.size() > 0) return propose<std::is_same_v<T, double>>(base, step);
    propose<false>(base, step);
  }

  void tell(Step step) override {
    if (step.generation == 1) return parents_.copy(0, pool_);
    for_each_team(pool_.context(), size_,
                  Replacement<T>{pool_.ordering(), pool_.genomes<T>(), pool_.fitness(),
                                 parents_.genomes<T>(), parents_.fitness()});
  }

 private:
  template <bool kScaled>
  void propose(Base base, Step step) {
    for_each_team(pool_.context(), size_,
                  Trials<T, kScaled>{space_, base, crossover_ == "exponential", weight_, rate_,
                                     parents_.genomes<T>(), pool_.genomes<T>(),
                                     reducer_.best().data(), step.streams("trials")});
  }

  std::uint32_t size_ = 128;
  std::string initialization_name_;
  std::string base_ = "random";
  float weight_ = 0.5F;
  std::string crossover_ = "exponential";
  float rate_ = 0.9F;

  Space space_;
  Initialization* initialization_ = nullptr;
  StatisticsReducer reducer_;
};

}  // namespace de

void register_differential_evolution(Registry& registry) {
  constexpr const char* kSummary = "differential evolution";
  registry.strategy<de::DifferentialEvolution<double>>("de", kSummary);
  registry.strategy<de::DifferentialEvolution<float>>("de", kSummary);
}

}  // namespace brood::detail
