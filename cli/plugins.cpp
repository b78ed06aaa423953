#include "plugins.hpp"

#include "consent.hpp"

namespace brood::cli {

void load_flagged_plugins(Registry& registry, Words& words) {
  for (const std::string& file : take_flag(words, "plugin")) {
    registry.load(file);
    Executable::plugin(file).allow();
  }
}

void load_configured_plugins(Registry& registry, const Config& config,
                             const std::optional<std::filesystem::path>& folder) {
  if (!registry.plugins().empty()) return;
  const auto files = read<PluginOptions>(config.settings).files;
  for (const auto& file : files) {
    if (folder)
      Executable::plugin(file).require_consent(*folder, config.settings.at("plugin").origin);
  }
  for (const auto& file : files) registry.load(file);
}

}  // namespace brood::cli
