// The commands run and resume.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include <brood/detail/search_options.hpp>

#include "commands.hpp"
#include "config.hpp"
#include "consent.hpp"
#include "plugins.hpp"
#include "run.hpp"
#include "signals.hpp"
#include "study.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

/// The island model's options are a mistake among the flags of a run that has none.
void refuse_idle_islands(const Settings& settings) {
  if (settings.contains("islands")) return;
  for (const Declared& option : declared<IslandOptions>()) {
    if (settings.contains(option.name) && settings.at(option.name).origin.empty()) {
      throw InputError(fmt::format("--{} is an option of {}, which this run does not use",
                                   option.name, kIslandModel));
    }
  }
}

/// Without islands, each process that a launcher starts has a run of its own.
Ranks ranks_for(const Settings& settings) {
  return island_options(settings).islands > 1 ? Ranks::join() : Ranks();
}

}  // namespace

Declarations reserved_options() {
  return declared<StartOptions, PluginOptions, detail::SearchOptions, DeviceOptions, LimitOptions,
                  OutputOptions>();
}

Declarations run_options() {
  Declarations islands = declared<IslandOptions>();
  for (Declared& option : islands) option.owner = kIslandModel;
  return reserved_options() + islands;
}

Declarations resume_options() {
  return declared<PluginOptions, DeviceOptions, LimitOptions, OutputOptions>();
}

Config read_request(Registry& registry, const Words& words, const Declarations& own) {
  Words scanned = words;
  const Words files = take_flag(scanned, "config");
  Config config = files.empty() ? Config() : read_config(files.back());
  // A folder's config is no more the user's own for being given as a flag.
  std::optional<fs::path> folder;
  if (!files.empty() && is_recorded_config(files.back()))
    folder = fs::path(files.back()).parent_path();
  load_configured_plugins(registry, config, folder);

  const Declarations known = own + declared(registry);
  Arguments arguments = parse_arguments(words, known);
  check_names(config, folder ? known - declared<StartOptions>() : known);
  Config request{arguments.subject.value_or(config.problem), std::move(arguments.flags)};
  if (!config.problem.empty() && config.problem != request.problem) {
    throw InputError(fmt::format("{} is for the problem {}, not {}", files.back(), config.problem,
                                 request.problem));
  }
  if (request.problem.empty()) throw InputError("a problem is needed; see 'brood list'");
  request.settings.merge(config.settings);
  if (folder && !read<StartOptions>(request.settings).dry_run)
    require_consent_to_commands(registry, request.settings, *folder);
  return request;
}

int start_run(const Registry& registry, const Config& request, const OnSetUp& on_set_up) {
  const Settings& settings = request.settings;
  const auto start = read<StartOptions>(settings);
  refuse_idle_islands(settings);
  const Ranks ranks = ranks_for(settings);
  return on_device(read<DeviceOptions>(settings), [&](Context& context, const Words& notes) {
    Run run(context, registry, request.problem, settings, ranks);
    if (on_set_up) on_set_up(context);
    if (start.dry_run) {
      if (ranks.leads()) fmt::print("{}", config_text(request.problem, run.config()));
      return 0;
    }
    catch_stop_signals();
    if (!ranks.leads()) return run.finish(nullptr, notes);
    record_consent(registry, settings);
    const RunFolder folder =
        RunFolder::create(start.out, start.overwrite, request.problem, run.config());
    record_consent(registry, settings, folder.path());
    return run.finish(&folder, notes);
  });
}

int run(Registry& registry, const Words& words) {
  return start_run(registry, read_request(registry, words, run_options()));
}

int resume(Registry& registry, const Words& given) {
  Words words = given;
  take_named_commands(registry, words);
  if (names_study(words)) return resume_study(registry, words);
  const Declarations known = run_options() + declared(registry);
  Arguments arguments = parse_arguments(words, known);
  Settings& settings = arguments.flags;
  const Settings flags = settings;
  Words budget{"generations", "max-evaluations", "time-limit"};
  for (const Declared& option : known) {
    if (option.budget) budget.push_back(option.name);
  }
  const Declarations allowed = resume_options();
  for (const auto& [name, setting] : flags) {
    if (find(allowed, name) == nullptr && !find(known, name)->budget) {
      throw InputError(fmt::format("--{} cannot change once a run has started", name));
    }
  }
  RunFolder folder = RunFolder::open(arguments.folder());
  Config config = folder.read_config(registry);
  require_consent_to_commands(registry, config.settings, folder.path());
  const Ranks ranks = ranks_for(config.settings);
  if (ranks.leads()) folder.lock();
  if (!read<LimitOptions>(config.settings).checkpoint && !fs::exists(folder.checkpoint()) &&
      fs::exists(folder.champion())) {
    throw InputError(folder.path().string() + " ran with --checkpoint false, so it cannot resume");
  }
  // A new budget replaces the whole old one, which would otherwise stop the run at once.
  if (std::ranges::any_of(budget, [&](const auto& name) { return settings.contains(name); })) {
    for (const std::string& name : budget) config.settings.erase(name);
  }
  settings.merge(config.settings);

  return on_device(read<DeviceOptions>(settings), [&](Context& context, const Words& notes) {
    Run run(context, registry, config.problem, settings, ranks);
    // A run that was killed before its first checkpoint starts again, and takes the same course.
    if (fs::exists(folder.checkpoint()) || fs::exists(folder.champion())) run.restore(folder);
    catch_stop_signals();
    record_consent(registry, settings, folder.path());
    return run.finish(ranks.leads() ? &folder : nullptr, notes);
  });
}

}  // namespace brood::cli
