#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <brood/archive.hpp>
#include <brood/context.hpp>
#include <brood/limits.hpp>
#include <brood/options.hpp>
#include <brood/problem.hpp>
#include <brood/registry.hpp>

namespace brood {

namespace detail {
class TrialLog;
}

enum class StopReason : std::uint8_t {
  solved,
  target_fitness,
  generations,
  max_evaluations,
  time_limit,
  patience,
  interrupted,
  exhausted,
  converged,
};

/// The enumerator's name.
std::string_view to_string(StopReason reason);

/// One generation's first objective. NaN fitness counts in `invalid` and nowhere else, and the
/// mean and deviation leave out infinite fitness unless there is no other.
struct Statistics {
  double best = std::numeric_limits<double>::quiet_NaN();
  double mean = std::numeric_limits<double>::quiet_NaN();
  double deviation = std::numeric_limits<double>::quiet_NaN();
  double mean_size = 0;
  /// Of the individual with that `best`.
  Quality quality{};
  std::uint64_t invalid = 0;
  /// The share of distinct genomes in a sample of up to 256. It is NaN but in generations 1, 2, 4
  /// and 8, and every 16th, of a search that has a problem.
  double diversity = std::numeric_limits<double>::quiet_NaN();
};

/// Seconds by phase. The first two are estimates, from the generations that have a diversity.
struct Timings {
  /// Selection, variation and statistics.
  double breeding = 0;
  double evaluation = 0;
  /// Proofs and trials of champions.
  double review = 0;
};

/// Where a search stands.
struct Progress {
  std::uint64_t generation = 0;
  std::uint64_t evaluations = 0;
  /// Time spent in run(), breeding and proofs included.
  double seconds = 0;
  Timings timings{};
  Statistics latest{};
  /// The champion's fitness; NaN while there is none.
  double best_fitness = std::numeric_limits<double>::quiet_NaN();
  Quality quality{};
  bool solved = false;
};

/// A problem and a strategy, and the loop that joins them.
class Search {
 public:
  using Observer = std::function<void(const Progress&)>;
  /// An island's default strategy takes migrants, and it keeps no trials.
  enum class Role : std::uint8_t { alone, island };

  /// Sets up `problem` and the strategy that `settings` names. Besides their options, `settings`
  /// may hold "seed", "strategy" and "max-trials". Any other name throws InputError. The default
  /// strategy and population suit `limits`. `context` and `registry` must outlive the search.
  Search(Context& context, const Registry& registry, const ProblemSource& problem,
         Settings settings = {}, const Limits& limits = {}, Role role = Role::alone);
  /// A search whose caller scores the candidates, between ask() and tell().
  Search(Context& context, const Registry& registry, Task task, Settings settings = {});
  Search(const Search&) = delete;
  Search& operator=(const Search&) = delete;
  ~Search();

  /// Runs generations until a limit is reached, calling `observer` after each. `interrupted` is
  /// asked between generations, and from any thread during slow ones and proofs.
  StopReason run(const Limits& limits, const Observer& observer = {}, ShouldStop interrupted = {});

  /// The next generation's candidates, on the device. Their fitness is to be filled in.
  Population& ask();
  /// Ends that generation. `fitness`, on the host or the device, has each candidate's objectives.
  void tell(std::span<const double> fitness);

  /// Whether further generations would gain nothing.
  [[nodiscard]] bool converged() const;

  /// The evaluations of its whole generations, if it keeps trials.
  [[nodiscard]] std::optional<std::uint64_t> trials() const;
  /// `log` gets those from now on, and must outlive that.
  void log_trials(detail::TrialLog* log);

  /// Makes this one of several searches that have the same settings and data, but random numbers of
  /// their own. Call it first. Throws InputError if the strategy takes no migrants.
  void become_island(std::uint64_t number);
  /// Copies of the best `count` individuals.
  [[nodiscard]] Population emigrants(std::size_t count) const;
  /// Puts another island's emigrants in the place of the worst individuals.
  void admit(const Population& migrants);

  [[nodiscard]] const Progress& progress() const;
  [[nodiscard]] std::uint64_t seed() const;
  [[nodiscard]] const Task& task() const;
  /// Throws Error if the caller scores the candidates.
  [[nodiscard]] Problem& problem() const;
  [[nodiscard]] const Population& population() const;
  /// The best individual so far or, where fitness is noisy, of the latest generation: a record
  /// there is mostly luck. Null until some individual has had a fitness other than NaN.
  [[nodiscard]] const Population* champion() const;
  /// The individuals that no other beats in every objective, best first.
  [[nodiscard]] Population front() const;

  /// The search's own options, and the components with theirs.
  [[nodiscard]] const Options& options() const;
  [[nodiscard]] const Assembly& assembly() const;
  /// What they have counted, together.
  [[nodiscard]] Counters counters() const;

  /// A search with the same settings, on any device, continues from the archive bit for bit.
  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood
