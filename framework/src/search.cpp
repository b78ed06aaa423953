#include <brood/search.hpp>

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include <brood/internal/dominance.hpp>
#include <brood/internal/search_options.hpp>
#include <brood/internal/statistics_reducer.hpp>
#include <brood/internal/text.hpp>

#include "clocks.hpp"
#include "search_setup.hpp"
#include "strategy_choice.hpp"
#include "trials.hpp"
#include "unfinished_batch.hpp"

namespace brood {
namespace {

using detail::Stopwatch;

constexpr const char* kNoProblem = "this search has no problem: use ask() and tell()";

/// Measuring diversity makes the host wait for a GPU, so few generations do.
bool has_diversity(std::uint64_t generation) {
  constexpr int kPeriod = 16;
  return std::has_single_bit(generation) || generation % kPeriod == 0;
}

/// For fitness so large that a tally's squares overflow, as with the largest double for a penalty.
void measure_again(const Population& population, Statistics& statistics) {
  const std::vector<double> all = download(population.context(), population.fitness().flat());
  long double count = 0;
  long double sum = 0;
  long double squares = 0;
  for (std::size_t i = 0; i < all.size(); i += population.fitness().width) {
    if (!std::isfinite(all[i])) continue;
    const long double value = all[i];
    ++count;
    sum += value;
    squares += value * value;
  }
  statistics.mean = static_cast<double>(sum / count);
  statistics.deviation =
      static_cast<double>(std::sqrt(std::max(squares / count - sum / count * sum / count, 0.0L)));
}

Statistics statistics_of(const detail::Tally& tally, const Population& population) {
  const std::size_t size = population.size();
  Statistics statistics;
  statistics.mean_size = static_cast<double>(tally.total_size) / static_cast<double>(size);
  statistics.invalid = size - tally.valid;
  if (tally.valid > 0) {
    statistics.best = tally.best_fitness;
    statistics.quality = tally.quality();
    statistics.mean = tally.mean();
    statistics.deviation = tally.deviation();
    if (!std::isfinite(statistics.deviation)) measure_again(population, statistics);
  }
  return statistics;
}

}  // namespace

struct Search::State {
  State(const Context& context, const Registry& registry, Settings settings)
      : given(std::move(settings)), assembly(context, registry, given) {}

  /// Without the defaults that the assembly gathers.
  Settings given;
  Assembly assembly;
  Options options;
  detail::SearchOptions own;
  Objective* problem = nullptr;
  Strategy* strategy = nullptr;
  Task task;
  detail::StatisticsReducer reducer;

  Progress progress;
  /// The most candidates that the problem has room for.
  std::size_t reserved = 0;
  Population starts;
  Population champion;
  /// Whether the problem has yet to review the champion or, if that is proved, a better individual.
  bool review_due = false;
  /// The best merit ever seen, and when: what patience goes by.
  double record = kNoMerit;
  std::uint64_t record_generation = 0;
  bool asked = false;
  /// Whether the strategy has the next generation's candidates already.
  bool asked_ahead = false;
  std::uint64_t island = 0;
  ShouldStop interrupted;
  detail::UnfinishedBatch unfinished;
  std::optional<detail::Trials> trials;
  /// What the latest generation of this process took.
  double generation_seconds = 0;

  void choose_strategy(Context& context, const Registry& registry, const Limits& limits,
                       Role role) {
    task.space = task.space.on(context);
    detail::add_variables_start(task);
    assembly.prefer(task.defaults);
    own.options(options);
    options.apply(assembly.settings());
    own.max_trials = detail::trials_to_keep(problem, task, role, own.max_trials);
    if (problem != nullptr && own.max_trials > 0U) trials.emplace(*problem, task);
    if (own.strategy == "auto")
      own.strategy =
          task.defaults.contains("strategy") ? task.defaults.at("strategy").texts.at(0) : "";
    if (own.strategy.empty() && role == Role::alone)
      own.strategy = detail::recommended_strategy(registry, task, limits, assembly);
    if (task.objectives.size() > 1)
      detail::require_several_objectives(registry, task, own.strategy);
    strategy = &assembly.make<Strategy>(own.strategy, task.space);
    // Ranks must agree on their islands, whatever their hardware.
    if (role == Role::island) task.timed_population.reset();
    if (!given.contains("population") &&
        !given.contains(detail::qualified(own.strategy, "population")))
      detail::fit_population(assembly.parts().back().options, task, limits, assembly.settings());
    allow(limits);
    strategy->setup(context, task, assembly);
    detail::check_all_taken(given, options, registry, assembly);
    starts = detail::starts_of(context, task, strategy->demand(1));
    champion = Population(context, strategy->population().layout().of_champion(), 1);
    fit_reducer();
  }

  void fit_reducer() {
    const Population& population = strategy->population();
    if (reducer.size() < population.size())
      reducer =
          detail::StatisticsReducer(population.context(), population.size(), population.ordering());
  }

  /// A part of the generation that was scored before a stop is counted again with the whole.
  [[nodiscard]] std::uint64_t counted() const { return progress.evaluations - unfinished.count(); }

  [[nodiscard]] std::optional<std::uint64_t> evaluations_left(const Limits& limits) const {
    if (!limits.max_evaluations) return std::nullopt;
    return *limits.max_evaluations -
           std::min(counted() + limits.validations(task), *limits.max_evaluations);
  }

  void allow(const Limits& limits) const { strategy->allow(evaluations_left(limits)); }

  void reserve() {
    if (problem == nullptr || strategy->candidates().size() <= reserved) return;
    problem->reserve(strategy->candidates());
    reserved = strategy->candidates().size();
  }

  void ask(Step step) {
    if (!std::exchange(asked_ahead, false)) strategy->ask(step);
    if (step.generation == 1 && starts.size() > 0) strategy->start_from(starts, step);
    reserve();
  }

  [[nodiscard]] bool is_proved() const { return progress.solved && task.proves; }

  /// Island 0 has the seed itself.
  [[nodiscard]] Step step_at(std::uint64_t generation) const {
    return {own.seed ^ detail::mix(island), generation};
  }
  [[nodiscard]] Step next_step() const { return step_at(progress.generation + 1); }

  StopReason run(const Limits& limits, const Observer& observer) {
    const Stopwatch stopwatch(progress.seconds);
    const ShouldStop should_stop = [&] {
      progress.seconds = stopwatch.seconds();
      return out_of_time(limits).has_value();
    };
    const auto review = [&] {
      if (review_wanted(limits)) review_champion(should_stop);
    };
    review();  // A resumed run may have been stopped in the middle of one.
    asked_ahead = false;
    detail::PhaseClock clock(champion.context());
    while (true) {
      progress.seconds = stopwatch.seconds();
      if (const auto reason = stop_reason(limits)) return *reason;

      const Step step = next_step();
      if (step.generation == 1 && task.find_starts && !find_starts(should_stop))
        return StopReason::interrupted;
      clock.start_generation();
      allow(limits);
      ask(step);
      try {
        clock.evaluate([&] { progress.evaluations = evaluate(step, limits, stopwatch); });
      } catch (const Interrupted&) {
        progress.seconds = stopwatch.seconds();
        take_unfinished();
        return out_of_time(limits).value_or(StopReason::interrupted);
      }
      // A GPU would otherwise be idle while the host reads this generation's statistics.
      tell(step, clock.allows_overlap() && limits.generations != step.generation);
      if (asked_ahead && review_wanted(limits)) champion.context().synchronize();
      clock.end_generation(progress.timings);
      generation_seconds = stopwatch.seconds() - progress.seconds;
      review();

      progress.seconds = stopwatch.seconds();
      if (observer) observer(progress);
    }
  }

  /// Returns false if a signal cut it short. A resumed run then finds them again.
  bool find_starts(const ShouldStop& should_stop) {
    Task found = task;
    task.find_starts(found, should_stop);
    if (says_stop(interrupted)) return false;
    starts = detail::starts_of(champion.context(), found, strategy->demand(1));
    return true;
  }

  /// Returns the run's evaluations so far.
  std::uint64_t evaluate(Step step, const Limits& limits, const Stopwatch& stopwatch) {
    Population& candidates = strategy->candidates();
    const std::uint64_t before = progress.evaluations = counted();
    const bool kept = trials && before < own.max_trials;
    if (trials && !kept)
      assembly.note(fmt::format("trials.csv ends at --max-trials {}", own.max_trials.value_or(0)));
    if (!task.interruptible && !kept) {
      unfinished.clear();
      problem->evaluate(candidates, step);
      return before + candidates.size();
    }
    // A generation that ends within this many seconds is never cut short.
    constexpr double kGrace = 0.2;
    const double earliest = stopwatch.seconds() + kGrace;
    const double end = deadline(limits);
    const ShouldStop stop = [&] {
      const double now = stopwatch.seconds();
      return now >= earliest && (now >= end || says_stop(interrupted));
    };
    std::size_t evaluations = candidates.size();
    unfinished.finish(candidates, [&](std::span<std::uint8_t> scored) {
      if (!kept) return problem->evaluate_rest(candidates, step, {scored, stop});
      evaluations = trials->score(candidates, task.overlaps ? strategy->upcoming() : nullptr, step,
                                  before, {scored, stop});
    });
    return before + evaluations;
  }

  /// Counts the finished part of a generation, whose best may be the champion until it is whole.
  void take_unfinished() {
    progress.evaluations += unfinished.count();
    const std::optional<std::uint32_t> best = unfinished.best(strategy->candidates());
    if (!best || is_proved() || (task.noisy && progress.quality.merit != kNoMerit) ||
        strategy->candidates().qualities()[*best].merit <= progress.quality.merit)
      return;
    const Buffer<std::uint32_t> place(champion.context(), std::span(&*best, 1));
    champion.gather(0, strategy->candidates(), place.span());
    read_champion();
  }

  void read_champion() {
    progress.best_fitness = detail::champion_fitness(champion);
    progress.quality = champion.qualities().front();
  }

  void tell(Step step, bool ask_ahead) {
    strategy->tell(step);
    fit_reducer();
    reducer.report(strategy->population());
    try {
      asked_ahead = ask_ahead && strategy->ask_ahead(step_at(step.generation + 1), reducer.best());
    } catch (...) {
      observe(step);  // The failure is the next generation's, and this one stands.
      throw;
    }
    observe(step);
  }

  void observe(Step step) {
    const Population& population = strategy->population();
    const detail::Tally tally = reducer.total();
    progress.generation = step.generation;
    progress.latest = statistics_of(tally, population);
    if (problem != nullptr && has_diversity(step.generation))
      progress.latest.diversity = reducer.diversity(population);
    if (tally.valid == 0) return;

    const bool is_record = tally.best_merit > record;
    if (is_record) {
      record = tally.best_merit;
      record_generation = step.generation;
    }
    const bool better = tally.quality().beats(progress.quality);
    if (is_proved()) {
      review_due = better;
    } else if (better || is_record || task.noisy) {
      champion.gather(0, population, reducer.best());
      progress.best_fitness = tally.best_fitness;
      progress.quality = tally.quality();
      review_due =
          !progress.solved && (problem == nullptr || problem->follow(champion, tally.best_fitness));
    }
  }

  [[nodiscard]] bool review_wanted(const Limits& limits) const {
    return review_due && (limits.stop_when_solved || task.proves || !task.noisy);
  }

  void review_champion(const ShouldStop& should_stop) {
    const Stopwatch stopwatch(progress.timings.review);
    const Step step = step_at(progress.generation);
    try {
      if (is_proved()) {
        review_challenger(step, should_stop);
      } else {
        progress.solved = problem->review(champion, step, should_stop);
      }
      review_due = false;
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the review stays due
    }
    progress.timings.review = stopwatch.seconds();
  }

  /// The generation's best replaces a proved champion only with a proof of its own.
  void review_challenger(Step step, const ShouldStop& should_stop) {
    Population challenger(champion.context(), champion.layout(), 1);
    challenger.gather(0, strategy->population(), reducer.best());
    if (!problem->review(challenger, step, should_stop)) return;
    champion.copy(0, challenger);
    read_champion();
  }

  /// The time limit, less what slow evaluations will take to validate the champion.
  [[nodiscard]] double deadline(const Limits& limits) const {
    constexpr double kNegligible = 0.05;
    if (!limits.time_limit) return std::numeric_limits<double>::infinity();
    if (!task.interruptible || task.validations == 0) return *limits.time_limit;
    double kept = *limits.time_limit / 4;
    if (progress.generation > 0) {
      kept = std::min(kept, progress.seconds * static_cast<double>(limits.validations(task)) /
                                static_cast<double>(progress.evaluations));
    }
    return *limits.time_limit - (kept > kNegligible ? kept : 0);
  }

  [[nodiscard]] std::optional<StopReason> out_of_time(const Limits& limits) const {
    if (says_stop(interrupted)) return StopReason::interrupted;
    if (progress.seconds >= deadline(limits)) return StopReason::time_limit;
    return std::nullopt;
  }

  [[nodiscard]] std::optional<StopReason> stop_reason(const Limits& limits) const {
    if (review_wanted(limits)) return out_of_time(limits).value_or(StopReason::interrupted);
    if (progress.solved && limits.stop_when_solved && !task.starts_solved)
      return StopReason::solved;
    if (limits.target_fitness &&
        progress.quality.merit >= champion.ordering().feasible(*limits.target_fitness)) {
      return StopReason::target_fitness;
    }
    if (limits.generations && progress.generation >= *limits.generations) {
      return StopReason::generations;
    }
    if (const auto left = evaluations_left(limits);
        left && *left < std::max(strategy->demand(progress.generation + 1), unfinished.extent())) {
      return StopReason::max_evaluations;
    }
    if (limits.patience && progress.generation - record_generation >= *limits.patience) {
      return StopReason::patience;
    }
    if (progress.generation > 0) {
      if (problem->exhausted(strategy->population()) || (trials && trials->exhausted()))
        return StopReason::exhausted;
      if (strategy->converged()) return StopReason::converged;
    }
    // However short the time, the first island starts a generation, so a run has something to show.
    if (progress.generation == 0 && island == 0) return std::nullopt;
    if (const auto reason = out_of_time(limits)) return reason;
    // A generation that cannot be cut short is not started if it would end far too late.
    constexpr double kLatest = 1;
    if (!task.interruptible && progress.seconds + generation_seconds > deadline(limits) + kLatest)
      return StopReason::time_limit;
    return std::nullopt;
  }

  /// Calls `visit(name, number)` for each number that a checkpoint keeps.
  template <class Visit>
  void numbers(Visit visit) {
    visit("generation", progress.generation);
    visit("evaluations", progress.evaluations);
    visit("seconds", progress.seconds);
    visit("seconds.breeding", progress.timings.breeding);
    visit("seconds.evaluation", progress.timings.evaluation);
    visit("seconds.review", progress.timings.review);
    visit("best_fitness", progress.best_fitness);
    visit("record", record);
    visit("record_generation", record_generation);
  }
};

Search::Search(Context& context, const Registry& registry, const ProblemSource& problem,
               Settings settings, const Limits& limits, Role role)
    : state_(std::make_unique<State>(context, registry, std::move(settings))) {
  state_->problem = &state_->assembly.make(problem);
  state_->task = state_->problem->setup(context, state_->assembly);
  state_->choose_strategy(context, registry, limits, role);
  state_->reserve();
}

Search::Search(Context& context, const Registry& registry, Task task, Settings settings)
    : state_(std::make_unique<State>(context, registry, std::move(settings))) {
  state_->task = std::move(task);
  // Its caller counts generations.
  state_->choose_strategy(context, registry,
                          {.generations = std::numeric_limits<std::uint64_t>::max()}, Role::alone);
}

Search::~Search() = default;

StopReason Search::run(const Limits& limits, const Observer& observer, ShouldStop interrupted) {
  if (state_->problem == nullptr) throw Error(kNoProblem);
  state_->interrupted = std::move(interrupted);
  return state_->run(limits, observer);
}

Population& Search::ask() {
  state_->asked_ahead = false;
  state_->ask(state_->next_step());
  state_->asked = true;
  return state_->strategy->candidates();
}

void Search::tell(std::span<const double> fitness) {
  if (!state_->asked) throw InputError("tell() needs an ask() before it");
  const Population& candidates = state_->strategy->candidates();
  if (fitness.size() != candidates.fitness().flat().size()) {
    throw InputError(fmt::format("tell() needs {} values, not {}",
                                 candidates.fitness().flat().size(), fitness.size()));
  }
  // The wait for the statistics is one for this copy too.
  detail::Engine::backend(candidates.context())
      .copy(candidates.fitness().data, fitness.data(), fitness.size_bytes());
  state_->asked = false;
  state_->progress.evaluations += candidates.size();
  state_->tell(state_->next_step(), false);
}

bool Search::converged() const {
  return progress().generation > 0 && state_->strategy->converged();
}

std::optional<std::uint64_t> Search::trials() const {
  return state_->trials ? std::optional(state_->counted()) : std::nullopt;
}

void Search::log_trials(detail::TrialLog* log) {
  if (state_->trials) state_->trials->log_to(log);
}

void Search::become_island(std::uint64_t number) {
  state_->island = number;
  state_->asked_ahead = false;
  state_->strategy->admitted();
}

Population Search::emigrants(std::size_t count) const {
  detail::require(count <= population().size(),
                  "an island cannot send more migrants than it has individuals");
  const std::vector<std::uint32_t> order = state_->strategy->ranking();
  Context& context = population().context();
  Population leaving(context, population().layout(), count);
  leaving.gather(0, population(),
                 Buffer<std::uint32_t>(context, std::span(order).first(count)).span());
  context.synchronize();
  return leaving;
}

void Search::admit(const Population& migrants) {
  detail::require(migrants.size() <= population().size(),
                  "an island cannot take more migrants than it has individuals");
  const std::vector<std::uint32_t> order = state_->strategy->ranking();
  Context& context = population().context();
  population().scatter(
      Buffer<std::uint32_t>(context, std::span(order).last(migrants.size())).span(), migrants);
  state_->asked_ahead = false;
  state_->strategy->admitted();
  context.synchronize();
}

const Task& Search::task() const { return state_->task; }

Population Search::front() const {
  // Before the first generation is whole, only the champion has a fitness.
  const bool started = progress().generation > 0 || champion() == nullptr;
  return started ? state_->strategy->front() : detail::pareto_front(state_->champion);
}

const Progress& Search::progress() const { return state_->progress; }

std::uint64_t Search::seed() const { return state_->own.seed; }

Problem& Search::problem() const {
  if (state_->problem == nullptr) throw Error(kNoProblem);
  return static_cast<Problem&>(*state_->problem);
}

const Population& Search::population() const { return state_->strategy->population(); }

const Population* Search::champion() const {
  return std::isnan(state_->progress.best_fitness) ? nullptr : &state_->champion;
}

const Options& Search::options() const { return state_->options; }

const Assembly& Search::assembly() const { return state_->assembly; }

Counters Search::counters() const {
  Counters all;
  for (const Assembly::Part& part : assembly().parts()) {
    const Counters own = part.component->counters();
    for (const auto& [name, done] : own.work) all.work[name] += done;
    for (const auto& [name, total] : own.totals) all.totals[name] += total;
  }
  return all;
}

void Search::save(Archive& archive) const {
  state_->numbers([&](std::string_view name, auto value) { archive.put(name, value); });
  archive.put<std::uint8_t>("solved", state_->progress.solved ? 1 : 0);
  archive.put<std::uint8_t>("review_due", state_->review_due ? 1 : 0);
  if (champion() != nullptr) state_->champion.save(archive, "champion");
  state_->unfinished.save(archive);
  if (state_->trials) state_->trials->save(archive);
  if (state_->progress.generation > 0) state_->strategy->save(archive);
  if (state_->problem != nullptr) state_->problem->save(archive);
}

void Search::load(const Archive& archive) {
  State& state = *state_;
  state.asked_ahead = false;
  state.numbers([&]<class T>(std::string_view name, T& value) { value = archive.get<T>(name); });
  state.progress.solved = archive.get<std::uint8_t>("solved") != 0;
  state.review_due = champion() != nullptr && archive.get<std::uint8_t>("review_due") != 0;
  state.progress.quality = {};
  if (champion() != nullptr) {
    state.champion.load(archive, "champion");
    state.progress.quality = state.champion.qualities().front();
  }
  state.unfinished.load(archive);
  if (state.trials) state.trials->load(archive);
  if (state.problem != nullptr) state.problem->load(archive);
  if (state.progress.generation == 0) return;
  state.strategy->load(archive);
  state.fit_reducer();
  state.reducer.report(population());
  state.progress.latest = statistics_of(state.reducer.total(), population());
}

std::uint64_t Limits::validations(const Task& task) const {
  if (!max_evaluations) return task.validations;
  return std::min(task.validations, std::max<std::uint64_t>(*max_evaluations / 4, 1));
}

std::string_view to_string(StopReason reason) {
  constexpr std::array kNames{"solved",          "target_fitness", "generations",
                              "max_evaluations", "time_limit",     "patience",
                              "interrupted",     "exhausted",      "converged"};
  return kNames.at(static_cast<std::size_t>(reason));
}

}  // namespace brood
