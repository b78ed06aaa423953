// What a run or an evaluation came to.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <brood/search.hpp>

namespace brood {

/// What ran, and where.
struct Origin {
  std::string problem;
  std::string device;
  std::string hardware;
  std::uint64_t seed = 0;
};

struct Result {
  Origin origin;
  std::vector<Direction> directions;
  bool noisy = false;
  /// With the champion's fitness, and the evaluations of its validation.
  Progress progress;
  StopReason stop_reason = StopReason::generations;
  /// None if no individual ever had a valid fitness, and on every rank but the first.
  std::optional<Verdict> verdict{};
  /// With several objectives: that of the feasible front, up to the reference point.
  std::optional<double> hypervolume{};
  std::vector<double> reference_point{};
  std::uint64_t population_digest = 0;
  /// Work per second, such as "evaluations".
  std::map<std::string, double> throughput{};
  /// Totals over the whole run, such as "failures".
  std::map<std::string, std::uint64_t> counts{};
  std::optional<double> joules{};
  std::size_t buffer_bytes = 0;
  /// Empty for a run without one.
  std::string folder{};
  /// What the run left out or assumed.
  std::vector<std::string> notes{};

  [[nodiscard]] bool feasible() const { return verdict && verdict->feasible(); }
  [[nodiscard]] bool solved() const { return verdict && verdict->solved; }
  /// The content of result.json.
  [[nodiscard]] std::string to_json() const;
};

struct Evaluation {
  Origin origin;
  Verdict verdict;

  [[nodiscard]] std::string to_json() const;
};

}  // namespace brood
