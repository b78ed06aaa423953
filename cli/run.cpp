#include "run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include <brood/detail/search_options.hpp>
#include "commands.hpp"
#include "config.hpp"
#include "progress_display.hpp"
#include "result.hpp"
#include "signals.hpp"

namespace brood::cli {
namespace {

std::unique_ptr<Evolution> evolution_of(const SearchMaker& make, const IslandOptions& options,
                                        Ranks ranks, const Limits& limits) {
  return options.islands > 1 ? islands(make, options, ranks, limits) : one_search(make);
}

/// Makes one of the run's searches. Throws InputError if the budget allows them no generation.
SearchMaker search_maker(Context& context, const Registry& registry, const std::string& problem,
                         Settings settings) {
  const Limits limits = read<LimitOptions>(settings).limits;
  const std::uint64_t count = island_options(settings).islands;
  for (const Declared& option : run_options() - declared<detail::SearchOptions>())
    settings.erase(option.name);
  return [=, &context, &registry] {
    Limits own = limits;
    if (own.max_evaluations) *own.max_evaluations /= count;
    auto search = std::make_unique<Search>(context, registry, problem, settings, own);
    const std::uint64_t population = search->population().size() * count;
    const std::uint64_t validations = limits.validations(search->task());
    if (limits.max_evaluations && *limits.max_evaluations < population + validations) {
      throw InputError(
          fmt::format("--max-evaluations must allow for one generation of {}{}", population,
                      validations > 0 ? fmt::format(" and {} validations", validations) : ""));
    }
    return search;
  };
}

Declarations recipe_with(IslandOptions islands, const Search& search) {
  Options options;
  if (islands.islands > 1) islands.options(options);
  return recipe_of(search) + declared(options, kIslandModel);
}

/// A run that gains nothing keeps the model that it had, even if this release would make another.
void keep_model(Problem& problem, const RunFolder& folder) {
  try {
    problem.load_model(Archive::read(folder.champion()));
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the checkpoint gives a new one
  }
}

/// Changes `reason` if a signal cuts it short.
std::optional<Verdict> assess(Search& search, const Limits& limits, double seconds_spent,
                              StopReason& reason) {
  if (search.champion() == nullptr) return std::nullopt;
  const Progress& progress = search.progress();
  // However late it is, a verdict gets a moment.
  constexpr double kLeastSeconds = 1;
  const std::chrono::duration<double> allowed(
      std::max(limits.time_limit.value_or(HUGE_VAL) - seconds_spent, kLeastSeconds));
  const auto start = std::chrono::steady_clock::now();
  try {
    return search.problem().assess(
        *search.champion(),
        {.step = {search.seed(), progress.generation},
         .solved = progress.solved && search.task().solution_is_final,
         .validations = limits.validations(search.task()),
         .out_of_time = [=] { return std::chrono::steady_clock::now() - start > allowed; }});
  } catch (const Interrupted&) {
    reason = StopReason::interrupted;
    return Verdict{.fitness = progress.best_fitness};
  }
}

}  // namespace

IslandOptions island_options(const Settings& settings) {
  return settings.contains("islands") ? read<IslandOptions>(settings) : IslandOptions();
}

Run::Run(Context& context, const Registry& registry, std::string problem, const Settings& settings,
         Ranks ranks)
    : problem_(std::move(problem)),
      plugins_{registry.plugins()},
      device_(read<DeviceOptions>(settings)),
      limits_(read<LimitOptions>(settings)),
      output_(read<OutputOptions>(settings)),
      islands_(island_options(settings)),
      context_(&context),
      ranks_(ranks),
      evolution_(evolution_of(search_maker(context, registry, problem_, settings), islands_, ranks,
                              limits_.limits)),
      recipe_(recipe_with(islands_, evolution_->search())),
      fingerprint_(recipe_) {
  limits_.bound(evolution_->search().task().defaults);
}

Declarations Run::config() {
  Options options;
  if (!plugins_.files.empty()) plugins_.options(options);
  device_.options(options);
  limits_.options(options);
  return declared(options) + recipe_;
}

void Run::restore(const RunFolder& folder) {
  const Archive archive = Archive::read(folder.checkpoint());
  fingerprint_.check(archive, folder.checkpoint());
  evolution_->load(archive);
  const Json result = finished_result(folder.path());
  if (!result.is_null() && result.value("generations", Json()) == evolution_->progress().generation)
    ended_at_ = evolution_->progress().evaluations;
  for (const auto& [name, done] : evolution_->search().problem().work()) {
    if (archive.has("work." + name)) earlier_work_[name] = archive.get<double>("work." + name);
  }
  if (archive.has("joules")) earlier_joules_ = archive.get<double>("joules");
}

int Run::finish(const RunFolder* folder, const Words& notes) {
  config_text_ = RunFolder::config_of(problem_, config());
  std::unique_ptr<History> history;
  if (folder != nullptr) {
    history = std::make_unique<History>(folder->history(), evolution_->progress().generation);
    detail::replace_file(folder->config(), config_text_);
  }
  meter_at_start_ = context_->joules();
  StopReason reason = evolve(folder, history.get(), notes);
  evolution_->settle(true);
  const std::optional<Standing> standing = save(folder, history.get());
  if (standing && folder != nullptr) announce(*standing, *folder, reason);
  const int signal = ranks_.largest(reason == StopReason::interrupted ? stop_signal() : 0);
  return exit_status_after(signal);
}

void Run::announce(const Standing& standing, const RunFolder& folder, StopReason& reason) {
  Progress progress = evolution_->progress();
  // The validation's work is left out, as its time is.
  std::map<std::string, double> done = standing.work;
  done["evaluations"] = static_cast<double>(progress.evaluations);
  const std::optional<Verdict> verdict =
      assess(*standing.best, limits_.limits, progress.seconds, reason);
  if (verdict) progress.evaluations += verdict->evaluations;
  const RunResult result{{problem_, context_, standing.best->seed()},
                         standing.best->task().objectives,
                         standing.best->task().noisy,
                         progress,
                         reason,
                         verdict,
                         standing.digest,
                         done,
                         standing.counts,
                         joules_,
                         folder.path().string(),
                         standing.best->assembly().notes()};
  detail::replace_file(folder.result(), to_json(result));
  fmt::print("{}", output_.json ? to_json(result) : to_summary(result, notes_shown_));
}

StopReason Run::evolve(const RunFolder* folder, History* history, const Words& notes) {
  using Clock = std::chrono::steady_clock;
  Limits limits = limits_.limits;
  limits.interrupted = [] { return stop_signal() != 0; };
  ProgressDisplay display(limits, output_.quiet || !ranks_.leads());
  display.note(
      fmt::format("{} on {}{}", problem_, context_->description(),
                  ranks_.size() > 1 ? fmt::format(", the first of {} ranks", ranks_.size()) : ""));
  for (const std::string& note : notes) display.note(note);
  const Words& own_notes = evolution_->search().assembly().notes();
  for (const std::string& note : own_notes) display.note(note);
  notes_shown_ = output_.quiet ? 0 : own_notes.size();
  // A launcher kills its ranks soon after a signal, perhaps before a large run could save.
  constexpr double kSavesApart = 50;
  const auto wait_after = [this](double saving) {
    if (!Ranks::launched()) return limits_.checkpoint_every;
    return std::min(limits_.checkpoint_every, std::max(kSavesApart * saving, 1.0));
  };
  double wait = wait_after(0);
  Clock::time_point saved_at = Clock::now();
  const auto since = [](Clock::time_point then) {
    return std::chrono::duration<double>(Clock::now() - then).count();
  };
  return evolution_->run(limits, [&](const Progress& progress) {
    if (history != nullptr) history->add(progress);
    display.update(progress);
    if (ranks_.largest(since(saved_at) >= wait ? 1 : 0) == 0) return;
    const Clock::time_point began = Clock::now();
    evolution_->settle(false);
    save(folder, history);
    wait = wait_after(since(began));
    saved_at = Clock::now();
  });
}

/// In this order, a kill leaves no checkpoint ahead of its history, and no champion without one.
std::optional<Standing> Run::save(const RunFolder* folder, History* history) {
  joules_ = joules();
  Archive checkpoint;
  std::optional<Standing> standing = evolution_->gather(limits_.checkpoint ? &checkpoint : nullptr);
  if (!standing || folder == nullptr || history == nullptr) return standing;
  for (const auto& [name, done] : earlier_work_) standing->work[name] += done;
  history->sync();
  if (limits_.checkpoint) {
    fingerprint_.save(checkpoint);
    for (const auto& [name, done] : standing->work) checkpoint.put("work." + name, done);
    if (joules_) checkpoint.put("joules", *joules_);
    checkpoint.write(folder->checkpoint());
  }
  if (standing->best->champion() != nullptr) save_champion(*standing, *folder);
  return standing;
}

void Run::save_champion(const Standing& standing, const RunFolder& folder) const {
  const Search& search = *standing.best;
  if (ended_at_ == evolution_->progress().evaluations) keep_model(search.problem(), folder);
  const std::string table = search.problem().tabulate(search.population());
  if (!table.empty()) detail::replace_file(folder.individuals(), table);

  const bool several = search.task().objectives.size() > 1;
  const Population& champion = several ? standing.front : *search.champion();
  if (champion.size() == 0) return;
  Archive archive;
  fingerprint_.save(archive);
  archive.put("config", config_text_);
  champion.save(archive, "champion");
  search.problem().save_model(archive);
  archive.write(folder.champion());

  const Words formats = search.problem().formats();
  if (several && std::ranges::find(formats, "csv") != formats.end())
    detail::replace_file(folder.front(), search.problem().export_champion(champion, "csv"));
}

std::optional<double> Run::joules() {
  if (ranks_.size() > 1) return std::nullopt;
  const std::optional<double> meter = context_->joules();
  if (!meter || !meter_at_start_) return earlier_joules_;
  return earlier_joules_.value_or(0) + *meter - *meter_at_start_;
}

}  // namespace brood::cli
