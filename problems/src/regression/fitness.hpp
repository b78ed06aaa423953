#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <brood/options.hpp>

#include "dataset.hpp"
#include "epsilon_lexicase.hpp"
#include "size_records.hpp"

namespace brood::detail {

/// What a generation does with the training rows.
struct RowPlan {
  std::uint32_t sample_rows = 4096;
  std::uint32_t fit_steps = 3;
  double fit_share = 1;
  std::uint32_t fit_rows = 256;
  std::uint32_t refit_steps = 2;
  double pole_penalty = 1;

  void options(Options& options);
};

/// Scores a generation of formulas, fits some of their constants, and keeps the records.
class FormulaFitness {
 public:
  /// `training` must outlive it. A formula of more than `max_size` nodes gets no fitness.
  FormulaFitness(const Population& candidates, const Dataset& training, RealScoring scoring,
                 const RowPlan& plan, std::uint32_t max_size);

  /// Makes room for more of them.
  void reserve(const Population& candidates);
  void evaluate(Population& candidates, Step step);

  [[nodiscard]] SizeRecords& records() { return records_; }
  [[nodiscard]] std::uint64_t operations() const { return evaluator_.operations(); }

  // Only nvcc needs these to be public.
  void fit(Population& candidates, const RealCases& cases, Step step);
  void refit_leaders(Population& candidates, const RealCases& cases);
  void assign_fitness(Population& candidates);

 private:
  const Dataset* training_;
  RowPlan plan_;
  std::uint32_t max_size_;
  RealEvaluator evaluator_;
  Buffer<RealScore> scores_;
  Buffer<std::uint8_t> fitted_;
  Buffer<RealBounds> bounds_;
  /// For each size, the bits of the least loss among the candidates.
  Buffer<std::uint64_t> leads_;
  SizeRecords records_;
  std::optional<EpsilonLexicase> misses_;
};

}  // namespace brood::detail
