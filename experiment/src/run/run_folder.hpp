#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <brood/internal/config.hpp>
#include <brood/internal/option_index.hpp>
#include "folder.hpp"

namespace brood::experiment {

/// Where a run keeps everything.
class RunFolder {
 public:
  using Path = std::filesystem::path;

  /// An existing run. Throws InputError if `path` holds none.
  static RunFolder open(const Path& path);
  /// The same for a folder that may hold no more than a champion, or for the champion's own file.
  static RunFolder open_champion(const Path& path);
  /// A locked folder with only the config of `options` and copies of their input files.
  static RunFolder create(const Path& path, IfExists if_exists, const std::string& problem,
                          const Declarations& options);

  /// Whether it was opened by its champion's file, which need not belong with the files beside it.
  [[nodiscard]] bool is_champion_alone() const { return champion_alone_; }

  /// Keeps other processes from writing here. Throws InputError if one does.
  void lock() { lock_.emplace(path_); }
  void unlock() { lock_.reset(); }

  /// Reads the config or, failing that, the champion's copy.
  [[nodiscard]] Config read_config() const;
  /// The same, after loading its plugins, and with its names checked.
  [[nodiscard]] Config read_config(Registry& registry) const;
  /// With the kept copies in place of the input files.
  [[nodiscard]] static std::string config_of(const std::string& problem, Declarations options);

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Path config() const { return path_ / kRunConfig; }
  [[nodiscard]] Path history() const { return path_ / "history.csv"; }
  [[nodiscard]] Path trials() const { return path_ / "trials.csv"; }
  [[nodiscard]] Path result() const { return path_ / "result.json"; }
  [[nodiscard]] Path front() const { return path_ / "front.csv"; }
  [[nodiscard]] Path individuals() const { return path_ / "individuals.csv"; }
  [[nodiscard]] Path champion() const { return path_ / champion_; }
  [[nodiscard]] Path checkpoint() const { return path_ / "checkpoint.brood"; }

 private:
  explicit RunFolder(Path path) : path_(std::move(path)) {}

  Path path_;
  Path champion_ = "champion.brood";
  bool champion_alone_ = false;
  std::optional<LockedFolder> lock_;
};

}  // namespace brood::experiment
