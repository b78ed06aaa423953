#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include <brood/internal/trial_log.hpp>
#include <brood/problem.hpp>

#include "key_set.hpp"

namespace brood::detail {

/// Stands between a search and a costly objective, which then sees no genome twice unless it is
/// noisy, and whose every evaluation goes to a log.
class Trials {
 public:
  /// Both must outlive it.
  Trials(Objective& objective, const Task& task);

  void log_to(TrialLog* log) { log_ = log; }
  /// Fills the fitness of `candidates`, and returns how many evaluations that took; `before` came
  /// earlier. The objective may start on `upcoming` as well, unless that is null. If it throws
  /// Interrupted, `progress` has the evaluations that are finished.
  std::size_t score(Population& candidates, const Population* upcoming, Step step,
                    std::uint64_t before, const BatchProgress& progress);
  /// Whether every genome of the space is scored, or no new one has come for long.
  [[nodiscard]] bool exhausted() const;

  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  using Key = KeySet::Key;
  /// The genomes that a generation has to evaluate.
  struct Batch;

  [[nodiscard]] Batch new_genomes(const Population& candidates, const Population* upcoming) const;
  void evaluate(Batch& batch, Context& context, Step step, const ShouldStop& stop);
  /// Logs those of a range that are newly scored.
  void collect(Batch& batch, std::size_t begin, std::size_t end);
  void remember(const Key& key, std::span<const double> fitness);

  Objective* objective_;
  const Task* task_;
  std::size_t width_;
  double genomes_in_space_;
  TrialLog* log_ = nullptr;
  Population evaluated_;
  std::size_t capacity_ = 0;
  std::mutex collecting_;

  KeySet known_;
  /// A row for each of those.
  std::vector<double> fitness_;
  /// By number, the fitness of upcoming candidates that were finished before their generation.
  std::map<std::uint64_t, std::vector<double>> early_;
  std::uint64_t idle_generations_ = 0;
};

}  // namespace brood::detail
