#include "run_folder.hpp"

#include <fmt/format.h>

#include <brood/archive.hpp>

#include "commands.hpp"
#include "plugins.hpp"
#include "run_options.hpp"

namespace brood::cli {
namespace {

namespace fs = std::filesystem;

/// The extension stays, since it may say what format the file has.
fs::path kept_name(const Declared& option) {
  return fs::path("inputs") / (option.name + option.input_file()->extension().string());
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
  return fs::exists(folder.champion(), error) ? std::move(folder) : open(path);
}

RunFolder RunFolder::create(const std::optional<Path>& path, bool overwrite,
                            const std::string& problem, const Declarations& options) {
  FirstFiles files{kRunConfig, config_of(problem, options), {}};
  for (const Declared& option : options) {
    if (const Path* file = option.input_file()) files.inputs[kept_name(option)] = *file;
  }
  LockedFolder locked = LockedFolder::start(path, problem, overwrite, files);
  RunFolder folder(locked.path());
  folder.lock_ = std::move(locked);
  return folder;
}

Config RunFolder::read_config(Registry& registry) const {
  Config read;
  if (champion_ == RunFolder(path_).champion_ && fs::exists(config())) {
    read = cli::read_config(config());
  } else if (const Archive archive = Archive::read(champion()); archive.has("config")) {
    read = parse_config(archive.text("config"), champion());
  } else {
    throw InputError(champion().string() + " is from release 0.1, and needs its whole run folder");
  }
  // Release 0.1 had no such option, and learnt from every row.
  if (read.problem == "classify" || read.problem == "regression")
    read.settings.try_emplace("keep-summary-rows", "true");
  load_configured_plugins(registry, read, path_);
  check_names(read, run_options() - declared<StartOptions>() + declared(registry));
  return read;
}

std::string RunFolder::config_of(const std::string& problem, Declarations options) {
  for (Declared& option : options) {
    if (option.input_file() != nullptr) option.value = kept_name(option);
  }
  return config_text(problem, options);
}

}  // namespace brood::cli
