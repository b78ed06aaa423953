#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include <brood/registry.hpp>

#include <brood/internal/config.hpp>
#include <brood/internal/option_index.hpp>

namespace brood::experiment {

/// Plugins bring options of their own, so this one is read before all others.
struct PluginOptions {
  std::vector<std::filesystem::path> files;

  void options(Options& options) {
    options.add("plugin", files,
                "a library, or a C++ source, of problems or operators; may be repeated");
  }
};

/// Loads a library that the user has named, which is their consent to it.
void load_named_plugin(Registry& registry, const std::filesystem::path& file);

/// Loads the libraries that a config names, unless the user has named some. Those of a run's or a
/// study's `folder` need the user's consent.
void load_configured_plugins(Registry& registry, const Config& config,
                             const std::optional<std::filesystem::path>& folder);

}  // namespace brood::experiment
