// Turns a fitness function for one genome into a problem, with its kernel.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include <brood/data.hpp>
#include <brood/detail/adapter.hpp>
#include <brood/detail/contracts.hpp>
#include <brood/detail/vector_problem.hpp>

namespace brood::detail {

template <class T>
BROOD_HD auto as_array(T score) {
  if constexpr (std::is_arithmetic_v<T>) {
    return std::array<T, 1>{score};
  } else {
    return score;
  }
}

/// A NaN in one value spoils all. Devices differ in a NaN's bits, so it is always the same one.
template <class T, std::size_t kObjectives>
BROOD_HD void store_score(const std::array<T, kObjectives>& score, std::span<double> to) {
  bool valid = true;
  for (const T value : score) valid = valid && value == value;  // NOLINT(misc-redundant-expression)
  for (std::size_t k = 0; k < kObjectives; ++k) {
    to[k] = valid ? static_cast<double>(score[k]) : std::numeric_limits<double>::quiet_NaN();
  }
}

template <class Plain, class Genome>
BROOD_HD auto score_anywhere(const Plain& plain, Genome genome, [[maybe_unused]] Rng rng) {
  if constexpr (Noisy<Plain>) {
    return as_array(plain.fitness(genome, rng));
  } else {
    return as_array(plain.fitness(genome));
  }
}

template <class Plain, class Genome>
auto score_on_host(const Plain& plain, Genome genome, Rng rng) {
  if constexpr (!HostOnly<Plain>) {
    return score_anywhere(plain, genome, rng);
  } else if constexpr (Noisy<Plain>) {
    return as_array(plain.host_fitness(genome, rng));
  } else {
    return as_array(plain.host_fitness(genome));
  }
}

template <class Plain>
struct Scoring {
  Plain plain;
  SpaceOf<Plain> space;
  Rows<const typename SpaceOf<Plain>::Gene> genomes;
  Rows<double> fitness;
  Streams streams;

  BROOD_HD void operator()(std::size_t i) const {
    store_score(score_anywhere(plain, view_of(space, genomes[i]), streams[i]), fitness[i]);
  }
};

inline namespace BROOD_COMPILER_NAMESPACE {

template <class Plain>
class ProblemOf : public Adapter<VectorProblem, Plain> {
 public:
  static constexpr bool kPortable = !HostOnly<Plain> && std::is_trivially_copyable_v<Plain>;
  static constexpr bool kCpuOnly = !kPortable || !kHasKernels;

  using Adapter<VectorProblem, Plain>::Adapter;

  Task setup(Context& context, Assembly& /*assembly*/) override {
    Plain& plain = this->plain_;
    data_.emplace(context);
    if constexpr (requires { plain.setup(*data_); }) plain.setup(*data_);
    Task task{.space = plain.space(),
              .noisy = Noisy<Plain>,
              .costly = HostOnly<Plain>,
              .interruptible = !context.on_gpu()};
    space_ = task.space.as<Genomes>();
    using Scores = decltype(score_on_host(plain, std::declval<ConstViewOf<Genomes>>(), Rng(0)));
    constexpr std::size_t kValues = std::tuple_size_v<Scores>;
    if constexpr (requires {
                    { plain.constraints } -> std::convertible_to<Constraints>;
                  })
      task.constraints = plain.constraints;
    require(task.constraints.count() < kValues,
            "a fitness must have a value for an objective, and then one for each constraint");
    task.objectives.assign(kValues - task.constraints.count(), Direction::maximize);
    if constexpr (requires { Direction{plain.direction}; }) {
      for (Direction& direction : task.objectives) direction = plain.direction;
    } else if constexpr (requires { plain.direction; }) {
      static_assert(
          std::is_same_v<std::remove_const_t<decltype(plain.direction)>,
                         std::array<Direction, sizeof plain.direction / sizeof(Direction)>>,
          "Brood: 'direction' must be a brood::Direction, or a std::array with one for "
          "each objective");
      require(plain.direction.size() == task.objectives.size(),
              "'direction' must have one entry for each objective");
      task.objectives.assign(plain.direction.begin(), plain.direction.end());
    }
    if constexpr (requires { plain.defaults(); }) task.defaults = plain.defaults();
    if constexpr (requires { plain.starts(); }) {
      for (const auto& genome : plain.starts()) task.start_from(genome);
    }
    return this->described(std::move(task));
  }

  void evaluate_rest(Population& candidates, Step step, const BatchProgress& progress) override {
    const auto genomes = candidates.genomes<const typename Genomes::Gene>();
    const Rows<double> fitness = candidates.fitness();
    const Streams streams = step.streams("fitness");
    const Plain& plain = this->plain_;
    if constexpr (kPortable) {
      if (candidates.context().on_gpu()) {
        return for_each(candidates.context(), genomes.count,
                        Scoring<Plain>{plain, space_, genomes, fitness, streams});
      }
    }
    this->score_each(candidates.context(), step, progress, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) {
        if (progress.scored[i] != 0) continue;
        store_score(score_on_host(plain, view_of(space_, genomes[i]), streams[i]), fitness[i]);
        progress.scored[i] = 1;
      }
    });
  }

  bool review(const Population& champion, Step /*step*/, const ShouldStop& /*stop*/) override {
    return passes(champion);
  }

  Verdict assess(const Population& champion, const Assessment& assessment) override {
    Verdict verdict = VectorProblem::assess(champion, assessment);
    // A few noisy scores prove nothing.
    verdict.solved = verdict.evidence.empty() && verdict.feasible() && passes(verdict.fitness);
    return verdict;
  }

 private:
  using Genomes = SpaceOf<Plain>;
  static constexpr bool kSolvable = requires(const Plain plain) { plain.solved(0.0); };

  [[nodiscard]] bool passes([[maybe_unused]] double fitness) const {
    if constexpr (kSolvable) return this->plain_.solved(fitness);
    return false;
  }
  /// One noisy score proves nothing, so such a problem is only judged by its validation.
  [[nodiscard]] bool passes(const Population& champion) const {
    return kSolvable && !Noisy<Plain> &&
           champion.ordering().is_feasible(champion.qualities().front().merit) &&
           passes(champion_fitness(champion));
  }

  Genomes space_{};
  std::optional<Data> data_;
};

}  // namespace BROOD_COMPILER_NAMESPACE
}  // namespace brood::detail
