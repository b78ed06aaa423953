#pragma once

#include <cstdint>
#include <optional>

#include <brood/problem.hpp>

namespace brood {

/// When to stop. Each counts over the whole run, across checkpoints.
struct Limits {
  std::optional<std::uint64_t> generations{};
  /// Never exceeded: a generation that would pass it, or leave too few for Task::validations, is
  /// not started.
  std::optional<std::uint64_t> max_evaluations{};
  std::optional<double> time_limit{};
  std::optional<double> target_fitness{};
  /// Generations without a new best fitness.
  std::optional<std::uint64_t> patience{};
  bool stop_when_solved = true;

  /// The task's validations, or fewer where they would take much of the budget.
  [[nodiscard]] std::uint64_t validations(const Task& task) const;
};

}  // namespace brood
