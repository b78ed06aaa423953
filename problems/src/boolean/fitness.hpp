#pragma once

#include <cstdint>

#include <brood/population.hpp>

#include "cases.hpp"
#include "hard_cases.hpp"
#include "sampler.hpp"

namespace brood::detail {

/// The cases that programs are scored on.
struct CasePlan {
  std::uint32_t count = 0;
  /// Whether there are more cases than that, so that each generation draws its own.
  bool sampled = false;
  double hard_share = 0;
  double hard_lifetime = 1;
};

/// Gives populations of programs their accuracy, on all cases or on fresh samples.
class BooleanFitness {
 public:
  /// For populations like `candidates`. `sampler` must outlive this.
  BooleanFitness(const Population& candidates, const Sampler& sampler, const CasePlan& plan);

  /// Makes room for more of them.
  void reserve(const Population& candidates) {
    errors_ = Buffer<std::uint32_t>(candidates.context(), candidates.size());
  }
  void evaluate(Population& candidates, Step step);

  /// Keeps for later samples the cases of the latest one that `champion` got wrong.
  void remember_misses(const Population& champion);
  void remember(const Case& counterexample) { counterexamples_.add(counterexample); }

  /// Nodes executed, times the cases that they were executed on.
  [[nodiscard]] double gp_operations() const {
    return static_cast<double>(evaluator_.executed_nodes()) * cases_.view().count;
  }

  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  const Sampler* sampler_;
  bool sampled_;
  BooleanEvaluator evaluator_;
  CaseTables cases_;
  Counterexamples counterexamples_;
  HardCases hard_cases_;
  Buffer<std::uint32_t> cared_;
  Buffer<std::uint32_t> errors_;
  Buffer<std::uint32_t> champion_misses_;
};

}  // namespace brood::detail
