#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <brood/problem.hpp>

#include "fitness.hpp"
#include "ports.hpp"
#include "sampler.hpp"
#include "truth_table.hpp"
#include "verifier.hpp"

namespace brood::detail {

/// Evolves a program for a truth table. Fitness is the share of the output bits that matter which
/// the program gets right. Only the table's numbers of inputs and outputs shape the search.
class BooleanProblem : public Problem {
 public:
  void options(Options& options) override;
  Task setup(Context& context, Assembly& assembly) override;
  void reserve(const Population& candidates) override;
  void evaluate(Population& candidates, Step step) override;
  bool follow(const Population& champion, double fitness) override;
  bool review(const Population& champion, Step step, const ShouldStop& stop) override;
  void save(Archive& archive) const override { fitness_->save(archive); }
  void load(const Archive& archive) override;

  Verdict assess(const Population& champion, const Assessment& assessment) override;
  Counters counters() override;
  std::unique_ptr<Model> model(const Population& champion, const Archive* stored) override;
  std::unique_ptr<Model> load_model(Context& context, const Archive& champion) override;

 protected:
  /// `name` is what exports call the circuit.
  explicit BooleanProblem(std::string name, std::uint32_t adfs = 0)
      : name_(std::move(name)), adfs_(adfs) {}

  [[nodiscard]] virtual Cover make_table() const = 0;

 private:
  // These work out the options that were left open.
  Task describe_search();
  void choose_space();
  void choose_cases();
  [[nodiscard]] Settings search_defaults() const;

  std::string name_;
  std::vector<std::string> functions_{"and", "or", "nand", "nor"};
  std::uint32_t adfs_;
  std::uint32_t adf_arguments_ = 2;
  std::uint32_t max_adf_size_ = 63;
  std::optional<std::uint32_t> max_size_;
  std::optional<std::uint32_t> max_depth_;
  std::optional<std::uint32_t> max_cost_;
  std::optional<std::uint32_t> sample_;
  std::string sampling_ = "generation";
  std::optional<double> hard_share_;
  std::optional<double> hard_lifetime_;

  Context* context_ = nullptr;
  Ports ports_;
  Programs space_;
  CasePlan cases_;
  /// The latest program that has a proof; empty before the first.
  std::vector<Node> proved_;
  std::unique_ptr<Cover> table_;
  Sampler sampler_;
  std::unique_ptr<Verifier<Programs>> verifier_;
  std::unique_ptr<BooleanFitness> fitness_;
};

}  // namespace brood::detail
