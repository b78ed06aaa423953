#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <brood/registry.hpp>

#include "arguments.hpp"
#include "config.hpp"

namespace brood::cli {

/// Plugins bring options of their own, so this one is read before all others.
struct PluginOptions {
  std::vector<std::filesystem::path> files;

  void options(Options& options) {
    options.add("plugin", files, "a library of problems or operators to load; may be repeated");
  }
};

/// Loads the libraries that `words` name with --plugin, and takes those flags out.
void load_flagged_plugins(Registry& registry, Words& words);

/// Loads the libraries that a config names, unless flags have named some. Those of a run's or a
/// study's `folder` need the user's consent.
void load_configured_plugins(Registry& registry, const Config& config,
                             const std::optional<std::filesystem::path>& folder);

}  // namespace brood::cli
