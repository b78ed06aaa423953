#pragma once

#include <cstdint>
#include <filesystem>

namespace brood {

/// What a run or a study does if its folder holds one already.
enum class IfExists : std::uint8_t {
  /// Throws InputError.
  refuse,
  /// Goes on from its checkpoint.
  resume,
  overwrite,
  /// Takes another folder, whose name ends in -2, -3 and so on.
  rename,
};

namespace experiment {

/// Whether `folder` is a study's, and not a run's.
bool holds_study(const std::filesystem::path& folder);
/// Whether Brood wrote this config into the folder of a run or a study.
bool is_recorded_config(const std::filesystem::path& file);

}  // namespace experiment
}  // namespace brood
