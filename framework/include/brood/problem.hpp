#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <brood/archive.hpp>
#include <brood/component.hpp>
#include <brood/figure.hpp>
#include <brood/population.hpp>
#include <brood/rng.hpp>

namespace brood {

class Assembly;

enum class Direction : std::uint8_t { maximize, minimize };

/// What a problem tells the strategy that searches it.
struct Task {
  Space space;
  std::vector<Direction> objectives{Direction::maximize};
  /// Whether scoring the same genome again may give another fitness.
  bool noisy = false;
  /// Whether a solution is perfect, so that no later champion is to replace it.
  bool solution_is_final = false;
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

  /// What a population needs at least.
  [[nodiscard]] Layout layout() const {
    return {.space = space,
            .objectives = static_cast<std::uint32_t>(objectives.size()),
            .state = state};
  }
};

/// What a closer look at a champion shows.
struct Verdict {
  double fitness = 0;
  /// Whether that fitness comes from cases that took no part in choosing the champion.
  bool held_out = false;
  /// True only after a proof, or a validation that passed the problem's threshold.
  bool solved = false;
  /// How the verdict was reached, for people.
  std::string evidence{};
  /// The calls of the fitness function that this took.
  std::uint64_t evaluations = 0;
  /// Whole lines that show the champion to people.
  std::string details{};
  /// Further numbers for the result, such as "optimal_value".
  std::map<std::string, double> figures{};
};

/// Long work asks this now and then, and gives up by throwing Interrupted when it answers true.
using ShouldStop = std::function<bool()>;
class Interrupted : public Error {
 public:
  Interrupted() : Error("interrupted") {}
};

/// How far the scoring of a batch has come.
struct Backlog {
  /// For each candidate, whether its fitness is there.
  std::span<std::uint8_t> scored;
  /// May be empty, and may be asked from any thread.
  ShouldStop stop{};
};

struct Assessment {
  Step step;
  /// Whether review() has accepted this champion as a final solution.
  bool solved = false;
  /// Whether nothing is to be taken from the run: then a proof may take however long it needs.
  bool afresh = false;
  /// Other cases to score it on, in a file like the one that the problem read.
  std::optional<std::filesystem::path> data{};
  /// Fewer than Task::validations, where the budget is small.
  std::optional<std::uint64_t> validations{};
  /// If given and true, the verdict is due: it rests on what is known by then, and says so.
  ShouldStop out_of_time{};

  /// For a problem that reads no such file.
  void refuse_data() const { detail::require(!data, "this problem takes no --data"); }
};

/// A problem that scores whole batches. A `champion` below is a population of one or, when it is
/// exported with several objectives, the Pareto front.
class Problem : public Component {
 public:
  static constexpr std::string_view kKind = "problem";

  /// Loads the problem's data, takes any parts from `assembly`, and describes the search.
  virtual Task setup(Context& context, Assembly& assembly) = 0;
  /// Stands in for setup() and load_model() without reading any input file, so that a champion can
  /// be shared alone. All that takes a champion works afterwards, but assess() only with other
  /// data.
  virtual Task setup_model(Context& context, Assembly& assembly, const Archive& champion) {
    Task task = setup(context, assembly);
    load_model(champion);
    return task;
  }

  /// Allocates what evaluating `candidates` will need.
  virtual void reserve(const Population& /*candidates*/) {}
  /// Fills the fitness, sizes and misses of `candidates`.
  virtual void evaluate(Population& candidates, Step step) = 0;

  /// The same for the candidates that `backlog` has not scored, and marks them. It may stop early
  /// by throwing Interrupted. A search calls it in place of evaluate() if Task::interruptible.
  virtual void evaluate_rest(Population& candidates, Step step, const Backlog& /*backlog*/) {
    evaluate(candidates, step);
  }
  /// Throws Error if a fitness given so far turns out to be wrong. It is called before any is
  /// stored, with `last` at the end of a search.
  virtual void settle(bool /*last*/) {}

  /// Gives evaluate() and assess() a way to notice a signal, if they can take long.
  virtual void watch(const ShouldStop& /*interrupted*/) {}

  /// Decides whether a new champion solves the problem, and may learn from how it fails. If it
  /// throws Interrupted it must have changed nothing, for it is called again on resuming. A noisy
  /// search skips it if a solution would neither end the run nor be final.
  virtual bool review(const Population& /*champion*/, Step /*step*/, const ShouldStop& /*stop*/) {
    return false;
  }
  /// Scores a champion afresh.
  virtual Verdict assess(const Population& champion, const Assessment& assessment) = 0;

  /// Whether `population` has spent a budget of the problem's own, which ends the run.
  virtual bool exhausted(const Population& /*population*/) { return false; }
  /// A CSV table with a row for each individual, where each is a result in itself.
  virtual std::string tabulate(const Population& /*population*/) { return {}; }

  /// Work really done by this object so far, such as "gp_ops".
  virtual std::map<std::string, double> work() { return {}; }
  /// Totals over the whole run that its result should show, such as "failures".
  [[nodiscard]] virtual std::map<std::string, std::uint64_t> counts() const { return {}; }

  /// The formats of export_champion(), the most usual first.
  [[nodiscard]] virtual std::vector<std::string> formats() const = 0;
  virtual std::string export_champion(const Population& champion, std::string_view format) = 0;

  /// Pictures of the champion, which is on the CPU, for a report.
  virtual std::vector<Figure> illustrate(const Population& /*champion*/) { return {}; }
  /// Where a saved champion is a table of several answers, makes row `number` the one in use.
  virtual void pick(std::size_t /*number*/) {
    throw InputError("this problem's champion has no rows to --pick from");
  }

  /// The champion's answer for each row of a table, a line each. It is empty where there is none.
  virtual std::string predict(const Population& /*champion*/,
                              const std::filesystem::path& /*table*/) {
    throw InputError("this problem's champion makes no predictions");
  }

  /// The problem's own part of a champion, such as how it scales its inputs.
  virtual void save_model(Archive& /*archive*/) const {}
  virtual void load_model(const Archive& /*archive*/) {}
  /// What the problem has learnt while reviewing, for a checkpoint.
  virtual void save(Archive& /*archive*/) const {}
  virtual void load(const Archive& /*archive*/) {}
};

namespace detail {

inline double champion_fitness(const Population& champion) {
  return download(champion.context(), champion.fitness()[0]).front();
}

}  // namespace detail
}  // namespace brood
