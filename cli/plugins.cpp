#include "plugins.hpp"

#include "config.hpp"

namespace brood::cli {

void load_flagged_plugins(Registry& registry, Words& words) {
  for (const std::string& file : take_flag(words, "plugin")) registry.load(file);
}

void load_configured_plugins(Registry& registry, const std::filesystem::path& config) {
  if (!registry.plugins().empty()) return;
  for (const auto& file : read<PluginOptions>(read_config(config).settings).files)
    registry.load(file);
}

}  // namespace brood::cli
