// The options of a run that belong to none of its components, as flags and configs name them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <brood/internal/option_index.hpp>
#include <brood/options.hpp>
#include <brood/search.hpp>

namespace brood::experiment {

struct DeviceOptions {
  std::string device = "auto";
  int threads = 0;

  void options(Options& options);
};

struct LimitOptions {
  Limits limits;
  double checkpoint_every = 60;
  bool checkpoint = true;

  void options(Options& options);
  /// Gives a run that has no budget one, so that every run ends: the "generations" among a
  /// problem's `defaults`, or else 10,000.
  void bound(const Settings& defaults);
};

struct FrontOptions {
  std::optional<std::vector<std::string>> reference;

  void options(Options& options);
  /// Empty if none is given. Throws InputError unless it has a number for each of the `objectives`.
  [[nodiscard]] std::vector<double> reference_point(std::size_t objectives) const;
};

/// Whose options the next are, in messages and configs.
inline constexpr const char* kIslandModel = "the island model";

struct IslandOptions {
  std::uint32_t islands = 1;
  std::string topology = "ring";
  std::uint32_t interval = 10;
  std::uint32_t migrants = 2;

  void options(Options& options);
};

/// Their defaults, unless `settings` asks for islands.
IslandOptions island_options(const Settings& settings);

/// Those that make a study of a run.
struct GridOptions {
  std::uint32_t seeds = 30;
  /// For help alone: a plan reads each --vary and --arm itself.
  std::vector<std::string> vary;
  std::vector<std::string> arm;
  std::optional<std::uint32_t> jobs;

  void options(Options& options);
};

/// How a front end shows a run.
struct OutputOptions {
  bool json = false;
  bool quiet = false;

  void options(Options& options);
};

/// How a new run starts. These are not part of its config.
struct StartOptions {
  std::optional<std::filesystem::path> config;
  std::optional<std::filesystem::path> out;
  bool overwrite = false;
  bool dry_run = false;

  void options(Options& options);
};

/// Less those that a front end acts on before it makes a Run.
Settings without_front_end(Settings settings);

/// All of those, with the search's and --plugin.
Declarations run_options();
/// With a study's own.
Declarations study_options();
/// Those that no component may declare.
Declarations reserved_options();

}  // namespace brood::experiment
