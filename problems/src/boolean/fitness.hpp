#pragma once

#include <cstdint>

#include <brood/population.hpp>

#include "case_plan.hpp"
#include "cases.hpp"
#include "hard_cases.hpp"
#include "sampler.hpp"

namespace brood::detail {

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

  /// Suits the coming samples to the latest one's champion, which has that accuracy there.
  void follow(const Population& champion, double accuracy);
  void remember(const Case& counterexample) { counterexamples_.add(counterexample); }

  /// Nodes executed, times the cases that they were executed on.
  [[nodiscard]] double gp_operations() const {
    return earlier_operations_ +
           static_cast<double>(evaluator_.executed_nodes() - earlier_nodes_) * cases_.count;
  }

  void save(Archive& archive) const;
  void load(const Archive& archive);

 private:
  void resize_sample();

  const Sampler* sampler_;
  CasePlan plan_;
  Standing standing_;
  BooleanEvaluator evaluator_;
  /// Room for the largest sample, and the part of that in use.
  CaseTables room_;
  BooleanCases cases_;
  /// From before the sample had this size.
  double earlier_operations_ = 0;
  std::uint64_t earlier_nodes_ = 0;
  Counterexamples counterexamples_;
  HardCases hard_cases_;
  Buffer<std::uint32_t> cared_;
  Buffer<std::uint32_t> errors_;
  Buffer<std::uint32_t> champion_misses_;
};

}  // namespace brood::detail
