#pragma once

#include <filesystem>
#include <optional>

#include <brood/registry.hpp>

namespace brood {

/// Writes report.html into the folder of a run or a study, which may still be going on, and returns
/// its path. Loads the folder's plugins into `registry` with the user's consent. `problem` is as
/// for Champion.
std::filesystem::path write_report(Registry& registry, const std::filesystem::path& folder,
                                   const std::optional<ProblemSource>& problem = {});

}  // namespace brood
