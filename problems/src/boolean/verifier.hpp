#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <brood/problem.hpp>

#include "cases.hpp"
#include "error_counts.hpp"
#include "sampler.hpp"
#include "truth_table.hpp"

namespace brood::detail {

/// Checks single programs, in device memory, against a truth table. Its answers are the same on
/// every device, since the method depends only on the table.
class Verifier {
 public:
  /// `table` and `sampler` must outlive the verifier.
  Verifier(Context& context, const Programs& space, const Cover& table, const Sampler& sampler);

  /// A case that the program gets wrong; none proves it right. Throws Interrupted on `stop`.
  std::optional<Case> refute(std::span<const Node> genome, const ShouldStop& stop);

  /// Counts the program's errors on every case that matters, if they are few enough to try, and
  /// else on a large fresh sample. Where that is slow, `hurry` makes do with a smaller sample.
  ErrorCounts count(std::span<const Node> genome, Streams streams, const ShouldStop& hurry);
  /// Proves or refutes a program that was right on its sample, unless `stop` comes first.
  void settle(ErrorCounts& counts, std::span<const Node> genome, const ShouldStop& stop);

  [[nodiscard]] Verdict verdict(const ErrorCounts& counts, bool held_out) const;

  /// Throws InputError, naming `table`, if any circuit at all would be right.
  void require_a_case(const std::string& table);

 private:
  bool any_case_matters();
  /// What a proof consists of, for people.
  [[nodiscard]] std::string method() const;
  /// How many batches hold every case that matters; 0 if there are too many to try.
  [[nodiscard]] std::size_t batches() const;
  /// Puts one of those in `cases_`.
  void load_batch(std::size_t batch);
  /// The bits that the program gets wrong, by output; empty if there are none.
  std::vector<std::uint32_t> misses(std::span<const Node> genome, const BooleanCases& cases);
  void tally(std::span<const Node> genome, const BooleanCases& cases, ErrorCounts& counts);
  ErrorCounts estimate(std::span<const Node> genome, Streams streams, const ShouldStop& hurry);
  std::optional<Case> refute_by_trying(std::span<const Node> genome, const ShouldStop& stop);
  std::optional<Case> refute_by_solver(std::span<const Node> genome, const ShouldStop& stop);

  Context* context_;
  Programs space_;
  const Cover* table_;
  const Sampler* sampler_;
  BooleanEvaluator evaluator_;
  CaseTables cases_;
  /// The batches of a wide table that lists few cases.
  std::vector<BooleanTable> listed_;
  Buffer<std::uint32_t> count_;
  Buffer<std::uint32_t> misses_;
};

}  // namespace brood::detail
