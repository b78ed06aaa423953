#pragma once

#include <brood/registry.hpp>

#include <cstdint>
#include "run_folder.hpp"

namespace brood::cli {

/// A run's champion with its problem, but without the search that found it.
struct SavedChampion {
  /// What it is opened for. The first needs no input file, and the next two do without those that
  /// are gone. The last two may run the folder's command.
  enum class Need : std::uint8_t { model, pictures, other_data, fitness };

  SavedChampion(Registry& registry, const RunFolder& folder, Context& context, Need need);
  /// On standard error.
  void print_notes() const;

  Config config;
  Assembly assembly;
  Problem& problem;
  /// With several objectives, a whole front.
  Population individual;
};

}  // namespace brood::cli
