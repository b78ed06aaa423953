#include "grid_judge.hpp"

#include <fmt/format.h>

#include <cmath>

namespace brood::detail {

bool GridJudge::solves(const std::vector<int>& policy, const ShouldStop& stop) {
  const auto near = [this](double own, double best) {
    constexpr double kRounding = 1e-7;
    return own >= best - (tolerance_ + kRounding) * std::abs(best);
  };
  turn_to(policy);
  // The cheaper tests come first.
  return values_of(latest_, stop).tells &&
         near(values_of(latest_, stop).start, values_of(best_, stop).start) &&
         goal_chance_of(latest_, stop) > 0 &&
         near(goal_chance_of(latest_, stop), goal_chance_of(best_, stop));
}

void GridJudge::complete(Verdict& verdict, const std::vector<int>& policy, const ShouldStop& stop,
                         const ShouldStop& out_of_time) {
  const ShouldStop either = [&] { return says_stop(stop) || says_stop(out_of_time); };
  verdict.solved = false;
  try {
    verdict.solved = solves(policy, either);
    const double value = values_of(latest_, either).start;
    verdict.figures["policy_value"] = value;
    const double optimum = values_of(best_, either).start;
    verdict.figures["optimal_value"] = optimum;
    verdict.evidence = fmt::format(
        "the policy's exact value at the start is {:.6g}, and the optimum {:.6g}", value, optimum);
    const double own = goal_chance_of(latest_, either);
    const double best = goal_chance_of(best_, either);
    verdict.figures.insert({{"goal_rate", own}, {"optimal_goal_rate", best}});
    verdict.evidence += fmt::format(
        "; within {} steps it reaches a goal {:.4g}% of the time, and the best policy {:.4g}%",
        grid_->max_steps, 100 * own, 100 * best);
  } catch (const Interrupted&) {
    if (says_stop(stop)) throw;
    verdict.evidence += "; time ran out before all exact values were known";
  }
}

void GridJudge::turn_to(const std::vector<int>& policy) {
  if (policy != latest_.policy) latest_ = {policy, {}, {}};
}

const GridValues& GridJudge::values_of(Findings& findings, const ShouldStop& stop) const {
  if (!findings.values) findings.values = grid_values(*grid_, findings.policy, gamma_, stop);
  return *findings.values;
}

double GridJudge::goal_chance_of(Findings& findings, const ShouldStop& stop) const {
  if (!findings.goal_chance)
    findings.goal_chance = goal_chance(*grid_, values_of(findings, stop).policy, stop);
  return *findings.goal_chance;
}

}  // namespace brood::detail
