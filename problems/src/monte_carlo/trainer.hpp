#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <brood/detail/monte_carlo.hpp>
#include <brood/population.hpp>
#include <brood/problem.hpp>

namespace brood::detail {

/// docs/options.md explains each.
struct MonteCarloSettings {
  std::uint32_t agents = 65'536;
  std::uint32_t rounds = 1;
  Sharing sharing = Sharing::sync;
  float gamma = 0.99F;
  std::uint32_t recency = 6;
  float epsilon_halving = 10;
  bool first_visit = true;
  bool exploring_starts = true;
};

/// Takes the agents of each learner through a generation's rounds, and merges what they find.
class TableTrainer {
 public:
  enum Column : std::uint8_t { kValues, kWeights };
  static std::vector<StateColumn> columns(std::size_t entries);

  /// `kernels` and `counts` must outlive it.
  TableTrainer(Context& context, MonteCarloKernels& kernels, const MonteCarloSettings& settings,
               std::size_t entries, MonteCarloCounts* counts);

  /// Returns false if it gave up on `stop`. Then the tables hold what was played until then.
  bool train(const Population& learners, Step step, const ShouldStop& stop);
  /// Puts the tables back as train() found them.
  void undo(const Population& learners);

 private:
  void allocate_trails(std::size_t entries);
  void remember(const Population& learners);
  bool play(Round round, const ShouldStop& stop);

  Context* context_;
  MonteCarloKernels* kernels_;
  MonteCarloSettings settings_;
  MonteCarloCounts* counts_;
  /// The episodes between two merges.
  std::size_t wave_;
  Trajectories trajectories_{};
  Buffer<Visit> visits_;
  Buffer<std::uint32_t> marks_;
  Buffer<ReturnSum> sums_;
  Buffer<int> leaders_;
  Buffer<float> live_;
  Buffer<float> earlier_values_;
  Buffer<double> earlier_weights_;
};

}  // namespace brood::detail
