#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include <brood/problem.hpp>

#include "cases.hpp"
#include "sampler.hpp"
#include "truth_table.hpp"

namespace brood::detail {

/// Holds single programs, in device memory, to a truth table. Its answers are the same on every
/// device, since the method depends only on the number of inputs.
class Judge {
 public:
  /// `table` and `sampler` must outlive the judge.
  Judge(Context& context, const Programs& space, const TruthTable& table, const Sampler& sampler);

  /// A case that the program gets wrong; none proves it right. Throws Interrupted on `stop`.
  std::optional<Case> refute(std::span<const Node> genome, const ShouldStop& stop);
  /// What a proof consists of, for people.
  [[nodiscard]] std::string method() const;

  /// The program's accuracy on all cases if they are few, else on a large fresh sample.
  double score(std::span<const Node> genome, Streams streams, bool on_all_cases);

 private:
  [[nodiscard]] bool exhaustive() const;
  /// Calls `visit(first)` with each run of cases in `cases_`, until it returns true.
  template <class Visit>
  void sweep(Visit visit);
  std::uint32_t count_errors(std::span<const Node> genome);
  std::optional<Case> refute_by_trying(std::span<const Node> genome, const ShouldStop& stop);
  std::optional<Case> refute_by_solver(std::span<const Node> genome, const ShouldStop& stop);

  Context* context_;
  Programs space_;
  const TruthTable* table_;
  const Sampler* sampler_;
  BooleanEvaluator evaluator_;
  CaseTables cases_;
  Buffer<std::uint32_t> count_;
  Buffer<std::uint32_t> misses_;
};

}  // namespace brood::detail
