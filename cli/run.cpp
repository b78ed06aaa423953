// The commands run and resume.
#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include <brood/detail/search_options.hpp>

#include "commands.hpp"
#include "config.hpp"
#include "history.hpp"
#include "progress_display.hpp"
#include "recipe.hpp"
#include "result.hpp"
#include "run_folder.hpp"
#include "run_options.hpp"
#include "signals.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

/// A search that is set up from the command line, and kept in a run folder.
class Run {
 public:
  Run(const Registry& registry, std::string problem, const Settings& settings)
      : problem_(std::move(problem)),
        device_(read<DeviceOptions>(settings)),
        limits_(read<LimitOptions>(settings)),
        output_(read<OutputOptions>(settings)),
        context_(device_.device, device_.threads),
        search_(context_, registry, problem_, settings),
        recipe_(recipe_of(search_)),
        fingerprint_(recipe_) {
    limits_.bound();
    const std::size_t population = search_.population().size();
    if (limits_.limits.max_evaluations.value_or(population) < population) {
      throw InputError(
          fmt::format("--max-evaluations must allow for one generation of {}", population));
    }
  }

  [[nodiscard]] const Declarations& recipe() const { return recipe_; }

  /// Everything that a config needs to repeat this run.
  Declarations config() {
    Options options;
    device_.options(options);
    limits_.options(options);
    return declared(options) + recipe_;
  }

  void restore(const fs::path& checkpoint) {
    const Archive archive = Archive::read(checkpoint);
    fingerprint_.check(archive, checkpoint);
    search_.load(archive);
    for (const auto& [name, done] : work()) {
      if (archive.has("work." + name)) earlier_work_[name] = archive.get<double>("work." + name);
    }
  }

  /// Runs to a limit, and returns the exit status.
  int finish(const RunFolder& folder, const Words& notes = {}) {
    catch_stop_signals();
    folder.write_config(problem_, config());
    History history(folder.history(), search_.progress().generation);
    const StopReason reason = evolve(folder, history, notes);
    save(folder, history);

    const RunResult result{{problem_, &context_, search_.seed()},
                           search_.progress(),
                           reason,
                           assess(),
                           search_.population().digest(),
                           work(),
                           folder.path().string()};
    detail::replace_file(folder.result(), to_json(result));
    fmt::print("{}", output_.json ? to_json(result) : to_summary(result));
    constexpr int kShellSignalBase = 128;
    return reason == StopReason::interrupted ? kShellSignalBase + stop_signal() : 0;
  }

 private:
  using Clock = std::chrono::steady_clock;

  StopReason evolve(const RunFolder& folder, History& history, const Words& notes) {
    Limits limits = limits_.limits;
    limits.interrupted = [] { return stop_signal() != 0; };
    ProgressDisplay display(limits, output_.quiet);
    display.note(fmt::format("{} on {}", problem_, context_.description()));
    for (const std::string& note : notes) display.note(note);
    Clock::time_point saved_at = Clock::now();
    return search_.run(limits, [&](const Progress& progress) {
      history.add(progress);
      display.update(progress);
      if (Clock::now() - saved_at < std::chrono::duration<double>(limits_.checkpoint_every)) return;
      save(folder, history);
      saved_at = Clock::now();
    });
  }

  /// In this order, a kill leaves no checkpoint ahead of its history, and no champion without one.
  void save(const RunFolder& folder, History& history) {
    history.sync();
    Archive checkpoint;
    fingerprint_.save(checkpoint);
    search_.save(checkpoint);
    for (const auto& [name, done] : work()) checkpoint.put("work." + name, done);
    checkpoint.write(folder.checkpoint());

    if (search_.champion() == nullptr) return;
    Archive champion;
    fingerprint_.save(champion);
    search_.champion()->save(champion, "champion");
    champion.write(folder.champion());
  }

  std::optional<Verdict> assess() {
    if (search_.champion() == nullptr) return std::nullopt;
    const Progress& progress = search_.progress();
    return search_.problem().assess(
        *search_.champion(),
        {.step = {search_.seed(), progress.generation}, .solved = progress.solved});
  }

  std::map<std::string, double> work() {
    std::map<std::string, double> totals = search_.problem().work();
    for (const auto& [name, done] : earlier_work_) totals[name] += done;
    return totals;
  }

  std::string problem_;
  DeviceOptions device_;
  LimitOptions limits_;
  OutputOptions output_;
  Context context_;
  Search search_;
  Declarations recipe_;
  Fingerprint fingerprint_;
  std::map<std::string, double> earlier_work_;
};

/// Finds the settings that no part of the run took. A flag is then a mistake, but a config may well
/// hold options for an operator that a flag has replaced, and those only get a note.
Words check_unused(const Settings& settings, const Declarations& used, const Declarations& known) {
  Words notes;
  for (const auto& [name, setting] : settings) {
    if (find(used, name) != nullptr) continue;
    const std::string fault = fmt::format("{} is an option of {}, which this run does not use",
                                          name, find(known, name)->owner);
    if (setting.origin.empty()) throw InputError("--" + fault);
    notes.push_back(fmt::format("{}: {}", setting.origin, fault));
  }
  return notes;
}

}  // namespace

Declarations run_options() {
  return declared<StartOptions, detail::SearchOptions, DeviceOptions, LimitOptions,
                  OutputOptions>();
}

Declarations resume_options() { return declared<DeviceOptions, LimitOptions, OutputOptions>(); }

int run(const Registry& registry, const Words& words) {
  const Declarations known = run_options() + declared(registry);
  auto [problem, settings] = parse_arguments(words, known);
  if (const auto file = read<StartOptions>(settings).config) {
    Config config = read_config(*file, known);
    if (problem && !config.problem.empty() && config.problem != *problem) {
      throw InputError(fmt::format("{} is for the problem {}, not {}", file->string(),
                                   config.problem, *problem));
    }
    if (!config.problem.empty()) problem = config.problem;
    settings.merge(config.settings);
  }
  if (!problem) throw InputError("a problem is needed; see 'brood list'");

  const auto start = read<StartOptions>(settings);
  Run run(registry, *problem, settings);
  const Words notes = check_unused(settings, run_options() + run.recipe(), known);
  if (start.dry_run) {
    fmt::print("{}", config_text(*problem, run.config()));
    return 0;
  }
  const RunFolder folder = RunFolder::create(start.out, *problem, start.overwrite);
  folder.keep_inputs(run.recipe());
  return run.finish(folder, notes);
}

int resume(const Registry& registry, const Words& words) {
  const Declarations known = run_options() + declared(registry);
  Arguments arguments = parse_arguments(words, known);
  for (const auto& [name, setting] : arguments.flags) {
    if (find(resume_options(), name) == nullptr) {
      throw InputError(fmt::format("--{} cannot change once a run has started", name));
    }
  }
  RunFolder folder = RunFolder::open(arguments.folder());
  folder.lock();
  Config config = read_config(folder.config(), known);
  arguments.flags.merge(config.settings);

  Run run(registry, config.problem, arguments.flags);
  // A run that was killed before its first checkpoint starts again, and takes the same course.
  if (fs::exists(folder.checkpoint()) || fs::exists(folder.champion())) {
    run.restore(folder.checkpoint());
  }
  return run.finish(folder);
}

}  // namespace brood::cli
