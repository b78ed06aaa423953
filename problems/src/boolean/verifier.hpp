#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <brood/evaluators/circuit.hpp>
#include <brood/problem.hpp>

#include "cases.hpp"
#include "error_counts.hpp"
#include "ports.hpp"
#include "sampler.hpp"
#include "truth_table.hpp"

namespace brood::detail {

/// Checks single Programs or Circuits, in device memory, against a truth table. Its answers are the
/// same on every device, since the method depends only on the table.
template <class Space>
class Verifier {
 public:
  using Genome = std::span<const typename Space::Gene>;

  /// `table` and `sampler` must outlive the verifier.
  Verifier(Context& context, const Space& space, const Cover& table, const Sampler& sampler);

  /// A case that the program gets wrong; none proves it right. Throws Interrupted on `stop`.
  std::optional<Case> refute(Genome genome, const ShouldStop& stop);

  /// Counts the program's errors on every case that matters, if they are few enough to try, and
  /// else on a large fresh sample. Where that is slow, `hurry` makes do with a smaller sample.
  ErrorCounts count(Genome genome, Streams streams, const ShouldStop& hurry);
  /// Proves or refutes a program that was right on its sample, unless `stop` comes first.
  void settle(ErrorCounts& counts, Genome genome, const ShouldStop& stop);

  [[nodiscard]] Verdict verdict(const ErrorCounts& counts, bool held_out) const;

  /// Throws InputError, naming `table`, if any circuit at all would be right.
  void require_a_case(const std::string& table);

  /// What a proof consists of, for people.
  [[nodiscard]] std::string method() const;
  [[nodiscard]] bool tries_every_case() const { return batches() > 0; }

 private:
  using Evaluator =
      std::conditional_t<std::same_as<Space, Programs>, BooleanEvaluator, CircuitEvaluator>;

  bool any_case_matters();
  /// How many batches hold every case that matters; 0 if there are too many to try.
  [[nodiscard]] std::size_t batches() const;
  /// Puts one of those in `cases_`.
  void load_batch(std::size_t batch);
  /// The bits that the program gets wrong, by output; empty if there are none.
  std::vector<std::uint32_t> misses(Genome genome, const BooleanCases& cases);
  void tally(Genome genome, const BooleanCases& cases, ErrorCounts& counts);
  ErrorCounts estimate(Genome genome, Streams streams, const ShouldStop& hurry);
  std::optional<Case> refute_by_trying(Genome genome, const ShouldStop& stop);
  std::optional<Case> refute_by_solver(Genome genome, const ShouldStop& stop);

  Context* context_;
  Space space_;
  const Cover* table_;
  const Sampler* sampler_;
  Evaluator evaluator_;
  CaseTables cases_;
  /// The batches of a wide table that lists few cases.
  std::vector<BooleanTable> listed_;
  Buffer<std::uint32_t> count_;
  Buffer<std::uint32_t> misses_;
};

/// Whether a Verifier proves by trying cases, and not by the SAT solver.
bool can_try_every_case(const Cover& table);

/// Scores a champion, in host memory, on the table in `data`, and adds to `notes` its reader's.
template <class Space>
Verdict score_on_table(Context& context, const Space& space,
                       std::span<const typename Space::Gene> genome, const Ports& ports,
                       const Source& data, Step step, std::vector<std::string>& notes);

}  // namespace brood::detail
