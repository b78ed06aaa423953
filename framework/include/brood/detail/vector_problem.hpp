#pragma once

#include <cstddef>

#include <brood/problem.hpp>

namespace brood::detail {

/// What problems on bits, numbers and permutations have in common: scoring on threads, and
/// validation.
class VectorProblem : public Problem {
 public:
  /// The fresh scores whose mean validates a champion where fitness is noisy.
  static constexpr std::size_t kValidations = 100;

  void evaluate(Population& candidates, Step step) final;
  void evaluate_rest(Population& candidates, Step step, const BatchProgress& progress) override = 0;
  Verdict assess(const Population& champion, const Assessment& assessment) override;

 protected:
  /// Completes what setup() returns.
  Task described(Task task);
  /// Runs `score` on the host's threads over ranges of the batch, until the backlog says stop.
  void score_each(Context& context, Step step, const BatchProgress& progress,
                  const RangeBody& score);

 private:
  Verdict validate(const Population& champion, const Assessment& assessment);

  bool noisy_ = false;
  /// How many genomes score_each() takes between two looks at the clock.
  std::size_t stride_ = 1;
};

}  // namespace brood::detail
