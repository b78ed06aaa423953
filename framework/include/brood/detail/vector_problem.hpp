#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <brood/problem.hpp>

namespace brood::detail {

/// What problems on bits, numbers and permutations have in common: validation, and CSV.
class VectorProblem : public Problem {
 public:
  /// The fresh scores whose mean validates a champion where fitness is noisy.
  static constexpr std::size_t kValidations = 100;

  Task setup_model(Context& context, Assembly& assembly, const Archive& champion) override;
  void save_model(Archive& archive) const override;

  void watch(const ShouldStop& interrupted) final { interrupted_ = interrupted; }
  void evaluate(Population& candidates, Step step) final;
  void evaluate_rest(Population& candidates, Step step, const Backlog& backlog) override = 0;
  Verdict assess(const Population& champion, const Assessment& assessment) override;
  [[nodiscard]] std::vector<std::string> formats() const override { return {"csv"}; }
  std::vector<Figure> illustrate(const Population& champion) override;
  /// A row for each individual: its genes and, if there are several objectives, their values.
  std::string export_champion(const Population& champion, std::string_view format) override;

 protected:
  /// Completes what setup() returns.
  Task described(Task task);
  /// Runs `score` on the host's threads over ranges of the batch, until the backlog says stop.
  void score_each(Context& context, Step step, const Backlog& backlog, const RangeBody& score);
  [[nodiscard]] bool interrupted() const { return interrupted_ && interrupted_(); }

 private:
  Verdict validate(const Population& champion, const Assessment& assessment);

  Task task_;
  ShouldStop interrupted_;
  /// How many genomes score_each() takes between two looks at the clock.
  std::size_t stride_ = 1;
};

}  // namespace brood::detail
