#pragma once

#include <brood/registry.hpp>

#include "run_folder.hpp"

namespace brood::cli {

/// A run's champion with its problem, but without the search that found it.
struct SavedChampion {
  enum class Need : std::uint8_t { model, inputs_if_kept, inputs };

  SavedChampion(Registry& registry, const RunFolder& folder, Context& context, Need need);
  ~SavedChampion();

  Config config;
  Assembly assembly;
  Problem& problem;
  /// With several objectives, a whole front.
  Population individual;
};

}  // namespace brood::cli
