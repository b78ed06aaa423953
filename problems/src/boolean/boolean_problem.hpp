#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <brood/problem.hpp>

#include "census.hpp"
#include "export.hpp"
#include "fitness.hpp"
#include "judge.hpp"
#include "ports.hpp"
#include "sampler.hpp"
#include "truth_table.hpp"

namespace brood::detail {

/// Evolves a program for a truth table. Fitness is the share of the output bits that matter which
/// the program gets right. Only the table's numbers of inputs and outputs shape the search.
class BooleanProblem : public Problem {
 public:
  void options(Options& options) override;
  Task setup(Context& context, Assembly& assembly) override;
  Task setup_model(Context& context, Assembly& assembly, const Archive& champion) override;
  void reserve(const Population& candidates) override;
  void evaluate(Population& candidates, Step step) override;
  void watch(const ShouldStop& interrupted) override { interrupted_ = interrupted; }
  bool review(const Population& champion, Step step, const ShouldStop& stop) override;
  Verdict assess(const Population& champion, const Assessment& assessment) override;
  std::map<std::string, double> work() override;
  [[nodiscard]] std::vector<std::string> formats() const override;
  std::string export_champion(const Population& champion, std::string_view format) override;
  std::vector<Figure> illustrate(const Population& champion) override;
  void save(Archive& archive) const override { fitness_->save(archive); }
  void load(const Archive& archive) override;
  void save_model(Archive& archive) const override;
  void load_model(const Archive& archive) override;

 protected:
  /// `name` is what exports call the circuit.
  explicit BooleanProblem(std::string name, std::uint32_t adfs = 0)
      : name_(std::move(name)), adfs_(adfs) {}

  [[nodiscard]] virtual TruthTable make_table() const = 0;

 private:
  /// What is known of one program, without asking the judge again.
  struct Finding {
    std::vector<Node> genome;
    Census census;
  };

  // These work out the options that were left open.
  Task describe_search();
  void choose_space();
  void choose_cases();
  [[nodiscard]] Settings search_defaults() const;

  void pass_on_notes(const TruthTable& table) const;
  [[nodiscard]] NamedProgram program_of(const Population& champion) const;
  /// A quick count, for a champion file or an export. With `proof`, which says when to give up, a
  /// sample without errors is followed by an attempt at one.
  [[nodiscard]] Census census_of(std::span<const Node> genome,
                                 const std::optional<ShouldStop>& proof) const;
  Verdict assess_on(Judge& judge, const Population& champion, const Assessment& assessment) const;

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
  double hard_lifetime_ = 100;

  Context* context_ = nullptr;
  Assembly* assembly_ = nullptr;
  ShouldStop interrupted_;
  Ports ports_;
  Programs space_;
  CasePlan cases_;
  Finding known_;

  // A champion alone has none of these.
  std::unique_ptr<TruthTable> table_;
  Sampler sampler_;
  std::unique_ptr<Judge> judge_;
  std::unique_ptr<BooleanFitness> fitness_;
};

}  // namespace brood::detail
