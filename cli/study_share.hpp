#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include <brood/registry.hpp>

namespace brood::cli {

/// One rank's part of the study in a folder.
struct StudyShare {
  std::filesystem::path folder;
  std::size_t rank = 0;
  std::size_t ranks = 1;
  /// This rank's name for the study's device; empty where the study varies that.
  std::string device;
  /// How many of its runs the device takes at once; 0 for any number.
  std::size_t most_jobs = 0;
  bool quiet = false;

  /// For another process.
  [[nodiscard]] std::string to_message() const;
  static StudyShare from_message(const std::string& message);

  /// Does those of its runs that have not ended, in worker processes, which keep their device
  /// between runs. Returns 1 if one has failed, and else 0.
  int carry_out(Registry& registry) const;
};

}  // namespace brood::cli
