// What a study's runs have come to, read from their folders.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <brood/figure.hpp>

#include "run/json.hpp"
#include "study_plan.hpp"

namespace brood::experiment {

/// Holds the message of a run that failed.
inline std::filesystem::path failure_file(const std::filesystem::path& folder) {
  return folder / "error.txt";
}

/// The content of study.json. Its "runs", "settings" and "comparisons" are lists of flat objects.
Json study_results(const StudyPlan& plan, const std::filesystem::path& folder);

/// One of those lists. A text that a spreadsheet would run as a formula gets an apostrophe.
std::string to_csv(const Json& rows);

/// The results for people.
std::vector<Figure> study_sheets(const Json& results);

}  // namespace brood::experiment
