#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include <brood/evaluators/boolean.hpp>

namespace brood::detail {

/// One call of the evaluator, checked.
struct BooleanBatch {
  Rows<const Node> genomes;
  BooleanCases cases;
  /// Programs that share a table; at least 1.
  std::size_t cohort;
  /// Zero on entry.
  std::span<std::uint32_t> errors;
  /// Of width 0 if not wanted.
  Rows<std::uint32_t> misses;
  std::uint64_t* executed_nodes;
};

/// A device's schedule for running programs.
class BooleanInterpreter {
 public:
  BooleanInterpreter() = default;
  BooleanInterpreter(const BooleanInterpreter&) = delete;
  BooleanInterpreter& operator=(const BooleanInterpreter&) = delete;
  virtual ~BooleanInterpreter() = default;

  virtual void run(const BooleanBatch& batch) = 0;
};

std::unique_ptr<BooleanInterpreter> make_cpu_interpreter(Context& context, const Programs& space);
std::unique_ptr<BooleanInterpreter> make_gpu_interpreter(Context& context, const Programs& space,
                                                         std::size_t batch);

}  // namespace brood::detail
