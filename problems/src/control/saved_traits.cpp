#include "saved_traits.hpp"

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <variant>

namespace brood::detail {

bool misses_a_file(const Assembly& assembly) {
  const auto missing = [](const std::filesystem::path& file) {
    return !std::filesystem::exists(file);
  };
  return std::ranges::any_of(assembly.parts().back().options.declarations(),
                             [&](const Declaration& option) {
                               const Value value = option.get().value_or(false);
                               if (const auto* file = std::get_if<std::filesystem::path>(&value))
                                 return missing(*file);
                               const auto* files = std::get_if<Paths>(&value);
                               return files != nullptr && std::ranges::any_of(*files, missing);
                             });
}

void save_traits(const Environment::Traits& traits, Archive& archive) {
  archive.put("environment.observations", traits.observations);
  archive.put("environment.actions", traits.actions);
  archive.put("environment.scales", std::span(traits.scales));
  if (traits.action_limit) archive.put("environment.action_limit", *traits.action_limit);
}

Environment::Traits load_traits(const Archive& archive) {
  const std::span scales = archive.array<float>("environment.scales");
  Environment::Traits traits{.observations = archive.get<std::uint32_t>("environment.observations"),
                             .actions = archive.get<std::uint32_t>("environment.actions"),
                             .scales = {scales.begin(), scales.end()}};
  if (archive.has("environment.action_limit"))
    traits.action_limit = archive.get<float>("environment.action_limit");
  require(traits.actions > 0 && (scales.empty() || scales.size() == traits.observations),
          "the champion's file is damaged");
  return traits;
}

}  // namespace brood::detail
