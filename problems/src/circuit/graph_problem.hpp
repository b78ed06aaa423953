#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <brood/evaluators/circuit.hpp>
#include <brood/problem.hpp>

#include "prover.hpp"

namespace brood::detail {

/// Evolves a small circuit from right ones. Fitness is its gates, or NaN if it is wrong.
class GraphProblem final : public Problem {
 public:
  /// `table` is another component's option.
  explicit GraphProblem(const std::optional<Source>& table) : table_(&table) {}

  void options(Options& options) override;
  Task setup(Context& context, Assembly& assembly) override;
  void reserve(const Population& candidates) override;
  void evaluate(Population& candidates, Step step) override;
  bool review(const Population& champion, Step step, const ShouldStop& stop) override;
  void load(const Archive& archive) override;

  Verdict assess(const Population& champion, const Assessment& assessment) override;
  std::unique_ptr<Model> model(const Population& champion, const Archive* stored) override;
  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override;

 private:
  using Genome = std::vector<Circuits::Gene>;

  void choose_space();
  void choose_device(Context& context, const std::vector<Netlist>& starts) const;
  void place_cases(std::optional<BooleanTable> cases);
  [[nodiscard]] Task describe_search(const std::vector<Netlist>& starts,
                                     const Settings& given) const;
  [[nodiscard]] std::uint32_t gpu_population(std::uint32_t gates) const;

  const std::optional<Source>* table_;
  std::optional<Source> start_;
  std::string gate_set_ = "and";
  std::optional<std::uint32_t> depth_limit_;
  bool front_ = false;
  std::optional<std::uint32_t> max_gates_;

  Context* context_ = nullptr;
  Specification specification_;
  Circuits space_;
  /// What the space's rows point to.
  std::vector<std::uint32_t> case_rows_;
  Genome start_rows_;
  std::unique_ptr<Prover> prover_;
  bool has_proof_ = false;
  /// Every case that matters, or else a sample.
  CaseTables cases_;
  std::unique_ptr<CircuitEvaluator> evaluator_;
  Buffer<std::uint32_t> errors_;
  Buffer<std::uint32_t> depths_;
};

}  // namespace brood::detail
