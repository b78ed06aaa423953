// Simulates batches of circuits on many cases at once, a case to a bit.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include <brood/circuits.hpp>
#include <brood/evaluators/boolean.hpp>

namespace brood {

class CircuitEvaluator {
 public:
  CircuitEvaluator(Context& context, const Circuits& space);
  CircuitEvaluator(CircuitEvaluator&& other) noexcept;
  CircuitEvaluator& operator=(CircuitEvaluator&& other) noexcept;
  CircuitEvaluator(const CircuitEvaluator&) = delete;
  CircuitEvaluator& operator=(const CircuitEvaluator&) = delete;
  ~CircuitEvaluator();

  /// Scores `genomes`, which must pass the space's check(), on one table. If given, `depths` gets
  /// the most gates on a path through each. Each array may be in host or device memory. If the
  /// results are in a GPU's, the call returns before the work is done.
  void evaluate(std::span<const Circuits::Gene> genomes, const BooleanCases& cases,
                BooleanScores scores, std::span<std::uint32_t> depths = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace brood
