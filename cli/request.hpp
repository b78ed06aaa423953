// From a command's words to what the library is asked for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include <brood/experiment/folders.hpp>
#include <brood/internal/config.hpp>

#include "arguments.hpp"

namespace brood::cli {

struct Request : Config {
  /// Of the run or study whose config was given as --config.
  std::optional<std::filesystem::path> recorded_in;
};

/// The problem and the settings that flags and a config ask for. Loads the config's plugins.
Request read_request(Registry& registry, const Words& words, const Declarations& own);

struct Destination {
  std::filesystem::path folder;
  IfExists if_exists;
};

/// What --out and --overwrite say, or else a new folder under runs/ that starts with `stem`.
Destination destination_of(const Settings& settings, const std::string& stem, IfExists usually);

// Each takes its flags out of `words`. Naming a plugin or a command is the user's consent to it.
void load_flagged_plugins(Registry& registry, Words& words);
void allow_flagged_commands(const Registry& registry, Words& words);

}  // namespace brood::cli
