// What a run or an evaluation came to, for scripts and for people.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <brood/search.hpp>

#include "json.hpp"

namespace brood::cli {

/// What ran, and where.
struct Origin {
  std::string problem;
  const Context* context;
  std::uint64_t seed;
};

struct RunResult {
  Origin origin;
  std::vector<Direction> directions;
  bool noisy;
  Progress progress;
  StopReason stop_reason;
  /// None if no individual ever had a valid fitness.
  std::optional<Verdict> verdict;
  std::uint64_t population_digest;
  /// Totals over the whole run.
  std::map<std::string, double> work;
  std::map<std::string, std::uint64_t> counts;
  std::optional<double> joules;
  std::string folder;
  std::vector<std::string> notes;
};

struct Evaluation {
  Origin origin;
  Verdict verdict;
};

std::string to_json(const RunResult& result);
/// Without the first notes, which the user has seen.
std::string to_summary(const RunResult& result, std::size_t notes_shown);
/// The result.json of the run in `folder`; null unless that has ended.
Json finished_result(const std::filesystem::path& folder);

std::string to_json(const Evaluation& evaluation);
std::string to_summary(const Evaluation& evaluation);

}  // namespace brood::cli
