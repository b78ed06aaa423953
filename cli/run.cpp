#include "run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include <brood/detail/search_options.hpp>
#include "commands.hpp"
#include "config.hpp"
#include "progress_display.hpp"
#include "result.hpp"
#include "signals.hpp"

namespace brood::cli {
namespace {

std::unique_ptr<Evolution> evolution_of(const SearchMaker& make, const IslandOptions& options,
                                        Ranks ranks) {
  return options.islands > 1 ? islands(make, options, ranks) : one_search(make);
}

Settings for_search(Settings settings) {
  const Declarations own = declared<detail::SearchOptions>();
  for (const Declared& option : run_options()) {
    if (find(own, option.name) == nullptr) settings.erase(option.name);
  }
  return settings;
}

Declarations recipe_with(IslandOptions islands, const Search& search) {
  Options options;
  if (islands.islands > 1) islands.options(options);
  return recipe_of(search) + declared(options, kIslandModel);
}

/// Changes `reason` if a signal cuts it short.
std::optional<Verdict> assess(Search& search, StopReason& reason) {
  if (search.champion() == nullptr) return std::nullopt;
  const Progress& progress = search.progress();
  try {
    return search.problem().assess(*search.champion(),
                                   {.step = {search.seed(), progress.generation},
                                    .solved = progress.solved && search.task().solution_is_final});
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
      evolution_(evolution_of(
          [&context, &registry, name = problem_, settings = for_search(settings)] {
            return std::make_unique<Search>(context, registry, name, settings);
          },
          islands_, ranks)),
      recipe_(recipe_with(islands_, evolution_->search())),
      fingerprint_(recipe_) {
  const Search& search = evolution_->search();
  limits_.bound(search.task().defaults);
  const std::size_t population = search.population().size() * islands_.islands;
  const std::uint64_t validations = search.task().validations;
  const std::uint64_t least = population + validations;
  if (limits_.limits.max_evaluations.value_or(least) < least) {
    throw InputError(
        fmt::format("--max-evaluations must allow for one generation of {}{}", population,
                    validations > 0 ? fmt::format(" and {} validations", validations) : ""));
  }
}

Declarations Run::config() {
  Options options;
  if (!plugins_.files.empty()) plugins_.options(options);
  device_.options(options);
  limits_.options(options);
  return declared(options) + recipe_;
}

void Run::restore(const std::filesystem::path& checkpoint) {
  const Archive archive = Archive::read(checkpoint);
  fingerprint_.check(archive, checkpoint);
  evolution_->load(archive);
  for (const auto& [name, done] : evolution_->search().problem().work()) {
    if (archive.has("work." + name)) earlier_work_[name] = archive.get<double>("work." + name);
  }
  if (archive.has("joules")) earlier_joules_ = archive.get<double>("joules");
}

int Run::finish(const RunFolder* folder, const Words& notes) {
  catch_stop_signals();
  std::unique_ptr<History> history;
  if (folder != nullptr) {
    folder->write_config(problem_, config());
    history = std::make_unique<History>(folder->history(), evolution_->progress().generation);
  }
  meter_at_start_ = context_->joules();
  StopReason reason = evolve(folder, history.get(), notes);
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
  const std::optional<Verdict> verdict = assess(*standing.best, reason);
  if (verdict) progress.evaluations += verdict->evaluations;
  const RunResult result{{problem_, context_, standing.best->seed()},
                         standing.best->task().objectives.front(),
                         progress,
                         reason,
                         verdict,
                         standing.digest,
                         done,
                         standing.counts,
                         joules_,
                         folder.path().string()};
  detail::replace_file(folder.result(), to_json(result));
  fmt::print("{}", output_.json ? to_json(result) : to_summary(result));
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
  for (const std::string& note : evolution_->search().assembly().notes()) display.note(note);
  Clock::time_point saved_at = Clock::now();
  return evolution_->run(limits, [&](const Progress& progress) {
    if (history != nullptr) history->add(progress);
    display.update(progress);
    const bool due =
        Clock::now() - saved_at >= std::chrono::duration<double>(limits_.checkpoint_every);
    if (ranks_.largest(due ? 1 : 0) == 0) return;
    save(folder, history);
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
  const std::string table = search.problem().tabulate(search.population());
  if (!table.empty()) detail::replace_file(folder.individuals(), table);

  const bool several = search.task().objectives.size() > 1;
  const Population& champion = several ? standing.front : *search.champion();
  if (champion.size() == 0) return;
  Archive archive;
  fingerprint_.save(archive);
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
