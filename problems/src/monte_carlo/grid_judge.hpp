#pragma once

#include <optional>
#include <vector>

#include <brood/problem.hpp>

#include "grid_values.hpp"

namespace brood::detail {

/// A policy has solved a grid world if it is within `tolerance` of the best policy both in its
/// exact value and in how often it reaches a goal, and does reach one.
class GridJudge {
 public:
  /// `grid` must outlive it.
  GridJudge(const Grid& grid, double gamma, double tolerance)
      : grid_(&grid), gamma_(gamma), tolerance_(tolerance) {}

  /// Throws Interrupted on `stop`.
  bool solves(const std::vector<int>& policy, const ShouldStop& stop);
  /// Sets `solved`, the evidence and the figures, from what is known when time runs out.
  void complete(Verdict& verdict, const std::vector<int>& policy, const ShouldStop& stop,
                const ShouldStop& out_of_time);

 private:
  /// What has been worked out about a policy so far.
  struct Findings {
    std::vector<int> policy;
    std::optional<GridValues> values;
    std::optional<double> goal_chance;
  };

  void turn_to(const std::vector<int>& policy);
  const GridValues& values_of(Findings& findings, const ShouldStop& stop) const;
  double goal_chance_of(Findings& findings, const ShouldStop& stop) const;

  const Grid* grid_;
  double gamma_;
  double tolerance_;
  /// Its `policy` stays empty.
  Findings best_;
  Findings latest_;
};

}  // namespace brood::detail
