#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/archive.hpp>
#include <brood/component.hpp>
#include <brood/model.hpp>
#include <brood/population.hpp>
#include <brood/rng.hpp>

namespace brood {

class Assembly;

/// Long work asks this now and then, and gives up by throwing Interrupted when it answers true.
using ShouldStop = std::function<bool()>;
inline bool says_stop(const ShouldStop& stop) { return stop && stop(); }

/// What a problem tells the strategy that searches it.
struct Task {
  Space space;
  std::vector<Direction> objectives{Direction::maximize};
  /// Whether scoring the same genome again may give another fitness.
  bool noisy = false;
  /// Their values follow the objectives in each fitness.
  Constraints constraints{};
  /// Whether evaluations are worth keeping: then each is logged, and none is repeated. This is for
  /// plain structs and for ask and tell.
  bool costly = false;
  /// Whether Problem::evaluate_rest() can go on with BatchProgress::upcoming after it has returned.
  bool overlaps = false;
  /// In place of any strategy's default.
  std::optional<std::uint32_t> population{};
  /// In place of that under a time limit, where the hardware decides the result in any case.
  std::optional<std::uint32_t> timed_population{};
  /// Whether a review is a proof. Then only a better individual that passes one replaces a
  /// solution.
  bool proves = false;
  /// Whether the search starts from solutions, so that having one ends no run.
  bool starts_solved = false;
  /// The evaluations that assessing the champion takes at the end of a run, out of its budget.
  std::uint64_t validations = 0;
  /// Whether Problem::evaluate_rest() can stop in the middle of a batch.
  bool interruptible = false;
  /// How many words of Layout::miss_words the problem can fill, if asked.
  std::uint32_t miss_words = 0;
  /// Whether the problem needs a Layout::cohort, to give each its own cases.
  bool scores_cohorts = false;
  std::vector<StateColumn> state{};
  /// Values that suit this problem for the options of strategies and operators.
  Settings defaults{};
  /// Genomes for the first generation: a warm start.
  std::vector<std::vector<std::byte>> starts{};
  /// If given, it adds starts that take a while to find, just before the first generation. Once it
  /// is told to stop, it gives what it has.
  std::function<void(Task&, const ShouldStop&)> find_starts{};

  /// Adds to those. `genome` holds the space's genes, a bool for each of its bits, or bytes as a
  /// Population has them. Throws InputError for another type.
  template <class Gene>
  void start_from(const std::vector<Gene>& genome) {
    if constexpr (std::same_as<Gene, bool>) {
      std::vector<std::uint32_t> words((genome.size() + 31) / 32);
      for (std::size_t i = 0; i < genome.size(); ++i)
        words[i / 32] |= (genome[i] ? 1U : 0U) << i % 32;
      start_from(words);
    } else {
      detail::require(std::same_as<Gene, std::byte> || space.has_genes_of<Gene>(),
                      "a start must hold doubles for Reals, floats for Floats, bools for Bits, and "
                      "ints for Integers and Permutations");
      const auto bytes = std::as_bytes(std::span(genome));
      starts.emplace_back(bytes.begin(), bytes.end());
    }
  }

  /// What a population needs at least.
  [[nodiscard]] Layout layout() const {
    return {.space = space, .ordering = Ordering(objectives, constraints), .state = state};
  }
};

class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

/// How far the scoring of a batch has come.
struct BatchProgress {
  /// For each candidate, whether its fitness is there.
  std::span<std::uint8_t> scored;
  /// May be empty, and may be asked from any thread.
  ShouldStop stop{};
  /// May be empty. It is to be told of each range as soon as that is scored, from any thread.
  std::function<void(std::size_t begin, std::size_t end)> finished{};
  /// The last so many need not be waited for. Those still unscored will be in the next batch.
  std::size_t upcoming = 0;
};

/// Says that fitness values since the last Problem::confirm() may be wrong.
class UnreliableFitness : public Error {
 public:
  using Error::Error;
};

struct Assessment {
  Step step;
  /// Whether review() has proved this champion.
  bool solved = false;
  /// Whether nothing is to be taken from the run: then a proof may take however long it needs.
  bool afresh = false;
  /// If given, the champion's Problem::model() as its user has it.
  Model* model = nullptr;
  /// Fewer than Task::validations, where the budget is small.
  std::optional<std::uint64_t> validations{};
  /// If given and true, the verdict is due: it rests on what is known by then, and says so.
  ShouldStop out_of_time{};
  /// If given and true, no verdict is wanted any more.
  ShouldStop interrupted{};
  /// If given, it is told each fresh fitness of the champion.
  std::function<void(std::span<const double>)> scored{};
};

/// What a search needs of a problem: fitness for whole batches, and a judge for its champions.
class Objective : public Component {
 public:
  /// Loads the problem's data, takes any parts from `assembly`, and describes the search.
  virtual Task setup(Context& context, Assembly& assembly) = 0;
  /// Allocates what evaluating `candidates` will need. It is called again if they grow in number.
  virtual void reserve(const Population& /*candidates*/) {}

  /// Fills the fitness, sizes and misses of `candidates`.
  virtual void evaluate(Population& candidates, Step step) = 0;
  /// The same for the candidates that `progress` has not scored, and marks them. It may stop early
  /// by throwing Interrupted. A search calls it in place of evaluate() if Task::interruptible.
  virtual void evaluate_rest(Population& candidates, Step step, const BatchProgress& /*progress*/) {
    evaluate(candidates, step);
  }

  /// Sees each new champion until one solves the problem, with its first objective. Returns whether
  /// it is worth a review, for which the host waits for the device.
  virtual bool follow(const Population& /*champion*/, double /*fitness*/) { return true; }
  /// Decides whether a new champion solves the problem, and may learn from how it fails. If it
  /// throws Interrupted it must have changed nothing, for it is called again on resuming. A noisy
  /// search skips it if a solution would neither end the run nor be a proof.
  virtual bool review(const Population& /*champion*/, Step /*step*/, const ShouldStop& /*stop*/) {
    return false;
  }
  /// Whether `population` has spent a budget of the problem's own, which ends the run.
  virtual bool exhausted(const Population& /*population*/) { return false; }

  /// What it has learnt during the search, for a checkpoint.
  virtual void save(Archive& /*archive*/) const {}
  virtual void load(const Archive& /*archive*/) {}
};

/// An objective, and what a run makes of its search: a verdict, counts and a Model. A `champion` is
/// a population of one or, for the model of several objectives, the Pareto front.
class Problem : public Objective {
 public:
  static constexpr std::string_view kKind = "problem";

  /// Throws UnreliableFitness if a fitness given so far turns out to be wrong. It is called before
  /// any is stored, with `last` at the end of a search.
  virtual void confirm(bool /*last*/, const ShouldStop& /*interrupted*/) {}
  /// Scores a champion afresh. By default, the verdict is the fitness that it has.
  virtual Verdict assess(const Population& champion, const Assessment& assessment);
  /// A CSV table with a row for each individual, where each is a result in itself.
  virtual std::string tabulate(const Population& /*population*/) { return {}; }

  /// After setup(). `stored` is the champion's file, if it comes from one. The model may refer to
  /// the problem's data. By default it writes bits, numbers and permutations as CSV.
  virtual std::unique_ptr<Model> model(const Population& champion, const Archive* stored);
  /// From a champion file alone: the problem has its options, but is not set up. If that is not
  /// enough it returns null, and model() is asked.
  virtual std::unique_ptr<Model> load_model(Context& context, const Archive& champion);
};

namespace detail {

inline double champion_fitness(const Population& champion) {
  return download(champion.context(), champion.fitness()[0]).front();
}

}  // namespace detail
}  // namespace brood
