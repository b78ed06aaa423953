// Exact values in a grid world, from its rules. They judge a policy, and no learner sees them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <brood/problem.hpp>

#include "grid.hpp"

namespace brood::detail {

struct GridValues {
  /// The expected discounted return from the start, with no limit on the steps.
  double start = 0;
  /// Whether that differs from never reaching a goal. It does not if discounting makes the goal
  /// worthless.
  bool tells = false;
  /// The policy that has it.
  std::vector<int> policy{};
};

// Each takes a policy with an action for each cell. Only long work asks `stop`.

/// With no policy, finds the best. `gamma` is below 1.
GridValues grid_values(const Grid& grid, std::span<const int> policy, double gamma,
                       const ShouldStop& stop);
/// The chance that an episode ends at a goal.
double goal_chance(const Grid& grid, std::span<const int> policy, const ShouldStop& stop);

}  // namespace brood::detail
