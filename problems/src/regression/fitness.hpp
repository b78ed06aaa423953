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
  std::uint32_t fit_steps = 8;
  double fit_share = 0.5;
  std::uint32_t fit_rows = 256;

  void options(Options& options);
};

/// Scores a generation of formulas, fits some of their constants, and keeps the records.
class FormulaFitness {
 public:
  /// `training` must outlive it.
  FormulaFitness(const Population& candidates, const Dataset& training, RealScoring scoring,
                 const RowPlan& plan);

  /// Makes room for more of them.
  void reserve(const Population& candidates);
  void evaluate(Population& candidates, Step step);

  [[nodiscard]] SizeRecords& records() { return records_; }
  [[nodiscard]] std::uint64_t operations() const { return evaluator_.operations(); }

 private:
  const Dataset* training_;
  RowPlan plan_;
  RealEvaluator evaluator_;
  Buffer<RealScore> scores_;
  Buffer<std::uint8_t> fitted_;
  SizeRecords records_;
  std::optional<EpsilonLexicase> misses_;
};

}  // namespace brood::detail
