#include "run_folder.hpp"

#include <fmt/format.h>

#include <array>

#include <brood/archive.hpp>

#include <brood/internal/plugins.hpp>
#include <brood/internal/run_options.hpp>

namespace brood::experiment {
namespace {

namespace fs = std::filesystem;

/// A problem, one of its options, and what runs did before it had that.
constexpr std::array<std::array<const char*, 3>, 7> kEarlierValues{{
    {"classify", "keep-summary-rows", "true"},
    {"classify", "prepare", "false"},
    {"classify", "fit-steps", "0"},
    {"regression", "keep-summary-rows", "true"},
    {"regression", "prepare", "false"},
    {"regression", "refit-steps", "0"},
    {"regression", "pole-penalty", "0"},
}};

/// The extension stays, since it may say what format the file has.
fs::path kept_name(const Declared& option) {
  return fs::path("inputs") / (option.name + option.source()->path().extension().string());
}

}  // namespace

RunFolder RunFolder::open(const Path& path) {
  RunFolder folder(path);
  if (std::error_code error; !fs::exists(folder.config(), error)) {
    throw InputError(fmt::format("{} is not a run folder: it has no config.toml", path.string()));
  }
  return folder;
}

RunFolder RunFolder::open_champion(const Path& path) {
  std::error_code error;
  const bool is_file = fs::is_regular_file(path, error);
  RunFolder folder(is_file ? fs::absolute(path).parent_path() : path);
  if (is_file) folder.champion_ = path.filename();
  folder.champion_alone_ = is_file;
  return fs::exists(folder.champion(), error) ? std::move(folder) : open(path);
}

RunFolder RunFolder::create(const Path& path, IfExists if_exists, const std::string& problem,
                            const Declarations& options) {
  FirstFiles files{kRunConfig, config_of(problem, options), {}};
  for (const Declared& option : options) {
    if (const Source* source = option.source()) files.inputs[kept_name(option)] = *source;
  }
  LockedFolder locked = LockedFolder::start(path, if_exists, files);
  RunFolder folder(locked.path());
  folder.lock_ = std::move(locked);
  return folder;
}

Config RunFolder::read_config() const {
  Config found;
  const bool has_file = champion_ == RunFolder(path_).champion_ && fs::exists(config());
  // A champion that was named may lie in any folder, beside any config.
  const Archive archive = has_file && !champion_alone_ ? Archive() : Archive::read(champion());
  if (archive.has("config")) {
    found = parse_config(archive.text("config"), champion());
  } else if (has_file) {
    found = experiment::read_config(config());
  } else {
    throw InputError(champion().string() + " is from release 0.1, and needs its whole run folder");
  }
  // A run from before an option existed goes on as it began.
  for (const auto& [problem, name, value] : kEarlierValues) {
    if (found.problem == problem) found.settings.try_emplace(name, value);
  }
  return found;
}

Config RunFolder::read_config(Registry& registry) const {
  Config found = read_config();
  // The program that ran it knows options that no registry has.
  if (found.problem == ProblemSource::kCustom) return found;
  load_configured_plugins(registry, found, path_);
  check_names(found, run_options() - declared<StartOptions>() + declared(registry));
  return found;
}

Config open_run(Registry& registry, const fs::path& folder) {
  Config config = RunFolder::open(folder).read_config(registry);
  if (config.problem == ProblemSource::kCustom)
    throw InputError(folder.string() +
                     " was run by a program with a problem of its own, which alone can go on");
  return config;
}

std::string RunFolder::config_of(const std::string& problem, Declarations options) {
  for (Declared& option : options) {
    if (option.source() != nullptr) option.value = Source(kept_name(option));
  }
  return config_text(problem, options);
}

}  // namespace brood::experiment
