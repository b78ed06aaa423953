#pragma once

#include <cstdint>

#include <brood/population.hpp>

#include "cases.hpp"
#include "sampler.hpp"

namespace brood::detail {

/// Gives populations of programs their accuracy, on all cases or on fresh samples.
class BooleanFitness {
 public:
  /// For populations like `candidates`. `sampler` must outlive this.
  BooleanFitness(const Population& candidates, const Sampler& sampler, std::uint32_t cases,
                 bool sampled);

  void evaluate(Population& candidates, Step step, const Counterexamples& counterexamples);

  /// Nodes executed, times the cases that they were executed on.
  [[nodiscard]] double gp_operations() const {
    return static_cast<double>(evaluator_.executed_nodes()) * cases_.view().count;
  }

 private:
  const Sampler* sampler_;
  bool sampled_;
  BooleanEvaluator evaluator_;
  CaseTables cases_;
  Buffer<std::uint32_t> cared_;
  Buffer<std::uint32_t> errors_;
};

}  // namespace brood::detail
