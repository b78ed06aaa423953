#pragma once

#include <filesystem>
#include <string>

#include <brood/options.hpp>

#include <brood/internal/option_index.hpp>

namespace brood::experiment {

struct Config {
  /// Empty if the file names none.
  std::string problem;
  Settings settings;
};

/// Throws InputError, with the line, for a file that is not TOML with texts, numbers and lists of
/// them.
Config read_config(const std::filesystem::path& file);
/// The same for the text that `file` holds.
Config parse_config(std::string_view text, const std::filesystem::path& file);
/// `given`, and what it leaves open of `earlier`. An option for all components replaces their own.
Settings laid_over(Settings given, Settings earlier);
/// Throws InputError, with the line, for a key that is not `known`.
void check_names(const Config& config, const Declarations& known);

/// The config of the run in `folder`, after loading its plugins with the user's consent.
Config open_run(Registry& registry, const std::filesystem::path& folder);

/// The problem and settings of the study in `folder`, after loading its plugins with the user's
/// consent.
Config open_study(Registry& registry, const std::filesystem::path& folder);

/// For the commands of a study's `request` that come from a file in `folder`, varied ones included.
void require_consent_to_study(const Registry& registry, const Config& request,
                              const std::filesystem::path& folder);

/// A config that sets every option that has a value.
std::string config_text(const std::string& problem, const Declarations& options);
/// One that holds settings as they were given.
std::string config_text(const Config& config);

}  // namespace brood::experiment
