// The run folders in tests/data/stored, one for each family of problems and strategies.
#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "support/environment.hpp"

namespace brood::test {

inline std::vector<std::filesystem::path> stored_runs(const char* within = "") {
  const std::filesystem::directory_iterator entries(source_folder() / "tests/data/stored" / within /
                                                    "runs");
  std::vector<std::filesystem::path> folders(begin(entries), end(entries));
  std::ranges::sort(folders);
  return folders;
}

/// The flag without which a stored run's command does not run.
inline std::string consent_to(const std::filesystem::path& folder) {
  return folder.filename().string().starts_with("external")
             ? " --command 'while read x y; do echo $x; done' "
             : "";
}

}  // namespace brood::test
