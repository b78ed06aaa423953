#include <brood/internal/plugins.hpp>

#include <brood/internal/consent.hpp>

namespace brood::experiment {

void load_named_plugin(Registry& registry, const std::filesystem::path& file) {
  registry.load(file);
  Executable::plugin(file).allow();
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

}  // namespace brood::experiment
