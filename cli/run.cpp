// The commands run and resume.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include <brood/detail/search_options.hpp>

#include "commands.hpp"
#include "config.hpp"
#include "history.hpp"
#include "plugins.hpp"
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
  Run(Context& context, const Registry& registry, std::string problem, const Settings& settings)
      : problem_(std::move(problem)),
        plugins_{registry.plugins()},
        device_(read<DeviceOptions>(settings)),
        limits_(read<LimitOptions>(settings)),
        output_(read<OutputOptions>(settings)),
        context_(&context),
        search_(context, registry, problem_, settings),
        recipe_(recipe_of(search_)),
        fingerprint_(recipe_) {
    limits_.bound();
    const std::size_t population = search_.population().size();
    const std::uint64_t validations = search_.task().validations;
    const std::uint64_t least = population + validations;
    if (limits_.limits.max_evaluations.value_or(least) < least) {
      throw InputError(
          fmt::format("--max-evaluations must allow for one generation of {}{}", population,
                      validations > 0 ? fmt::format(" and {} validations", validations) : ""));
    }
  }

  [[nodiscard]] const Declarations& recipe() const { return recipe_; }

  /// Everything that a config needs to repeat this run.
  Declarations config() {
    Options options;
    if (!plugins_.files.empty()) plugins_.options(options);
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
  int finish(const RunFolder& folder, const Words& notes) {
    catch_stop_signals();
    folder.write_config(problem_, config());
    History history(folder.history(), search_.progress().generation);
    const StopReason reason = evolve(folder, history, notes);
    save(folder, history);

    const std::optional<Verdict> verdict = assess();
    Progress progress = search_.progress();
    if (verdict) progress.evaluations += verdict->evaluations;
    const RunResult result{{problem_, context_, search_.seed()},
                           progress,
                           reason,
                           verdict,
                           search_.population().digest(),
                           work(),
                           search_.problem().counts(),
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
    display.note(fmt::format("{} on {}", problem_, context_->description()));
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
    if (search_.task().objectives.size() == 1) return save_champion(*search_.champion(), folder);
    const Population front = search_.front();
    if (front.size() == 0) return;
    save_champion(front, folder);
    const Words formats = search_.problem().formats();
    if (std::ranges::find(formats, "csv") == formats.end()) return;
    detail::replace_file(folder.front(), search_.problem().export_champion(front, "csv"));
  }

  void save_champion(const Population& champion, const RunFolder& folder) const {
    Archive archive;
    fingerprint_.save(archive);
    champion.save(archive, "champion");
    archive.write(folder.champion());
  }

  std::optional<Verdict> assess() {
    if (search_.champion() == nullptr) return std::nullopt;
    const Progress& progress = search_.progress();
    try {
      return search_.problem().assess(
          *search_.champion(),
          {.step = {search_.seed(), progress.generation}, .solved = progress.solved});
    } catch (const Interrupted&) {
      return Verdict{.fitness = progress.best_fitness};
    }
  }

  std::map<std::string, double> work() {
    std::map<std::string, double> totals = search_.problem().work();
    for (const auto& [name, done] : earlier_work_) totals[name] += done;
    return totals;
  }

  std::string problem_;
  PluginOptions plugins_;
  DeviceOptions device_;
  LimitOptions limits_;
  OutputOptions output_;
  Context* context_;
  Search search_;
  Declarations recipe_;
  Fingerprint fingerprint_;
  std::map<std::string, double> earlier_work_;
};

/// Finds the settings that no part of the run took. A flag is then a mistake, but a config may well
/// hold options for an operator that a flag has replaced, and those only get a note.
void note_unused(const Settings& settings, const Declarations& used, const Declarations& known,
                 Words& notes) {
  for (const auto& [name, setting] : settings) {
    if (find(used, name) != nullptr) continue;
    const std::string fault = fmt::format("{} is an option of {}, which this run does not use",
                                          name, find(known, name)->owner);
    if (setting.origin.empty()) throw InputError("--" + fault);
    notes.push_back(fmt::format("{}: {}", setting.origin, fault));
  }
}

}  // namespace

Declarations run_options() {
  return declared<StartOptions, PluginOptions, detail::SearchOptions, DeviceOptions, LimitOptions,
                  OutputOptions>();
}

Declarations resume_options() {
  return declared<PluginOptions, DeviceOptions, LimitOptions, OutputOptions>();
}

int run(Registry& registry, const Words& words) {
  Words scanned = words;
  if (const Words files = take_flag(scanned, "config"); !files.empty())
    load_configured_plugins(registry, files.back());
  const Declarations known = run_options() + declared(registry);
  Arguments arguments = parse_arguments(words, known);
  Settings& settings = arguments.flags;
  std::string problem = arguments.subject.value_or("");
  if (const auto file = read<StartOptions>(settings).config) {
    Config config = read_config(*file, known);
    if (problem.empty()) problem = config.problem;
    if (!config.problem.empty() && config.problem != problem) {
      throw InputError(
          fmt::format("{} is for the problem {}, not {}", file->string(), config.problem, problem));
    }
    settings.merge(config.settings);
  }
  if (problem.empty()) throw InputError("a problem is needed; see 'brood list'");

  const auto start = read<StartOptions>(settings);
  return on_device(read<DeviceOptions>(settings), [&](Context& context, Words notes) {
    Run run(context, registry, problem, settings);
    note_unused(settings, run_options() + run.recipe(), known, notes);
    if (start.dry_run) {
      fmt::print("{}", config_text(problem, run.config()));
      return 0;
    }
    const RunFolder folder = RunFolder::create(start.out, problem, start.overwrite);
    folder.keep_inputs(run.recipe());
    return run.finish(folder, notes);
  });
}

int resume(Registry& registry, const Words& words) {
  Arguments arguments = parse_arguments(words, run_options() + declared(registry));
  Settings& settings = arguments.flags;
  const Declarations allowed = resume_options();
  for (const auto& [name, setting] : settings) {
    if (find(allowed, name) == nullptr) {
      throw InputError(fmt::format("--{} cannot change once a run has started", name));
    }
  }
  RunFolder folder = RunFolder::open(arguments.folder());
  folder.lock();
  Config config = folder.read_config(registry);
  // A new budget replaces the whole old one, which would otherwise stop the run at once.
  const Words budget{"generations", "max-evaluations", "time-limit"};
  if (std::ranges::any_of(budget, [&](const auto& name) { return settings.contains(name); })) {
    for (const std::string& name : budget) config.settings.erase(name);
  }
  settings.merge(config.settings);

  return on_device(read<DeviceOptions>(settings), [&](Context& context, const Words& notes) {
    Run run(context, registry, config.problem, settings);
    // A run that was killed before its first checkpoint starts again, and takes the same course.
    if (fs::exists(folder.checkpoint()) || fs::exists(folder.champion()))
      run.restore(folder.checkpoint());
    return run.finish(folder, notes);
  });
}

}  // namespace brood::cli
