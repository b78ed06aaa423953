#include "boolean_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include <brood/registry.hpp>

#include "circuit_model.hpp"
#include "sat.hpp"

namespace brood::detail {
namespace {

/// By default, tables of up to this many inputs are scored on all their cases. No default depends
/// on the device, so that a seed gives the same run.
constexpr std::uint32_t kNarrowInputs = 12;
constexpr std::uint32_t kMaxCases = 1U << 20U;

/// Champion files and checkpoints both hold it.
std::vector<Node> champion_in(const Archive& archive) {
  const auto genome = archive.array<Node>("champion.genome");
  return {genome.begin(), genome.end()};
}

}  // namespace

void BooleanProblem::options(Options& options) {
  options.add("functions", functions_, "the gates that programs may use").choices(gates::names());
  options.add("max-size", max_size_, "the most nodes in an output's tree")
      .range(1, Programs::kMaxNodes);
  options.add("max-depth", max_depth_, "the most edges from a root to a leaf")
      .range(1, Programs::kMaxDepth);
  options.add("adfs", adfs_, "automatically defined functions").range(0, Programs::kMaxAdfs);
  options.add("adf-arguments", adf_arguments_, "arguments of each ADF")
      .range(1, Programs::kMaxArguments);
  options.add("max-adf-size", max_adf_size_, "the most nodes in an ADF")
      .range(1, Programs::kMaxNodes);
  options.add("max-cost", max_cost_, "the most nodes that a branch may execute, calls included")
      .range(1, 1U << 22U);
  options
      .add("sample", sample_,
           "cases that a program is scored on, unless there are no more; by default it follows the "
           "search")
      .range(1, kMaxCases);
  options.add("sampling", sampling_, "what gets a fresh sample")
      .choices({"generation", "tournament"});
  options
      .add("hard-cases", hard_share_,
           "the part of a sample where cases that the champion missed may stay; by default a "
           "quarter, once errors are rare or progress stalls")
      .range(0, 0.875);
  options
      .add("hard-case-lifetime", hard_lifetime_, "generations that such a case stays, on average")
      .at_least(1);
}

void BooleanProblem::choose_space() {
  space_ = boolean_programs(static_cast<std::uint32_t>(ports_.inputs.names.size()),
                            static_cast<std::uint32_t>(ports_.outputs.names.size()), functions_);
  const bool wide = space_.inputs > kNarrowInputs;
  const std::uint32_t usual_size =
      wide ? std::bit_ceil(std::min(48 * space_.inputs, 16384U)) - 1 : 255;
  const std::uint32_t usual_depth = wide ? 9 + std::bit_width(space_.inputs) : 15;
  space_.adfs = adfs_;
  space_.adf_arguments = adf_arguments_;
  space_.max_adf_size = max_adf_size_;
  space_.max_size = *(max_size_ = max_size_.value_or(usual_size));
  space_.max_depth = *(max_depth_ = max_depth_.value_or(usual_depth));
  const std::uint32_t usual_cost =
      adfs_ == 0 ? space_.max_size : 4 * std::max(space_.max_size, 1023U);
  space_.max_cost = *(max_cost_ = max_cost_.value_or(usual_cost));
}

void BooleanProblem::choose_cases() {
  const std::uint32_t inputs = cases_.inputs = space_.inputs;
  cases_.sampled = sample_ ? inputs >= std::bit_width(*sample_) : inputs > kNarrowInputs;
  cases_.most = cases_.count = cases_.sampled ? sample_.value_or(0) : 1U << inputs;
  if (cases_.sampled && !sample_) cases_.size_by_inputs();
  const bool one_sample = sampling_ == "generation";
  if (!one_sample && hard_share_ > 0) throw InputError("--hard-cases needs --sampling generation");
  cases_.hard_share = cases_.sampled && one_sample ? hard_share_.value_or(0.25) : 0;
  cases_.hard_waits = !hard_share_;
  // If they come and go faster, a population loses what it had learnt in chasing them.
  cases_.hard_lifetime = *(hard_lifetime_ = hard_lifetime_.value_or(std::max(4 * inputs, 100U)));
}

Settings BooleanProblem::search_defaults() const {
  constexpr std::size_t kMaxGenomeBytes = std::size_t{1} << 29U;
  const std::size_t affordable = kMaxGenomeBytes / (space_.genes() * sizeof(Node));
  const std::string population =
      std::to_string(std::clamp<std::size_t>(affordable, 64, space_.inputs > 32 ? 8192 : 4096));
  if (space_.inputs <= kNarrowInputs) {
    return {{"population", population},
            {"tournament-size", "12"},
            {"crossover-rate", "0.8"},
            {"mutation-rate", "0.4"},
            {"mutation", "subtree:1,point:9"}};
  }
  // A wide function is built in many small steps, each of which should spread at once.
  return {
      {"population", population},
      {"generations", std::to_string(std::clamp(space_.inputs * space_.inputs, 10'000U, 100'000U))},
      {"tournament-size", std::to_string(std::min(2 * space_.inputs, 96U))},
      {"crossover-rate", "0.5"},
      {"function-bias", "0"},
      {"mutation-rate", "0.5"},
      {"mutation", "insert:9,point:1"}};
}

Task BooleanProblem::describe_search() {
  choose_space();
  choose_cases();
  return {.space = space_,
          .noisy = cases_.sampled,
          .proves = true,
          .miss_words = space_.outputs * ceil_div(cases_.count, 32U),
          .scores_cohorts = cases_.sampled && sampling_ == "tournament",
          .defaults = search_defaults()};
}

Task BooleanProblem::setup(Context& context, Assembly& assembly) {
  context_ = &context;
  table_ = std::make_unique<Cover>(make_table());
  for (const std::string& note : table_->notes) assembly.note(note);
  ports_ = Ports::of(*table_);
  Task task = describe_search();
  sampler_ = Sampler(context, *table_);
  verifier_ = std::make_unique<Verifier<Programs>>(context, space_, *table_, sampler_);
  return task;
}

void BooleanProblem::load(const Archive& archive) {
  fitness_->load(archive);
  if (archive.has("solved") && archive.get<std::uint8_t>("solved") != 0)
    proved_ = champion_in(archive);
}

void BooleanProblem::reserve(const Population& candidates) {
  if (fitness_) return fitness_->reserve(candidates);
  verifier_->require_a_case("the table");
  fitness_ = std::make_unique<BooleanFitness>(candidates, sampler_, cases_);
}

void BooleanProblem::evaluate(Population& candidates, Step step) {
  fitness_->evaluate(candidates, step);
}

bool BooleanProblem::follow(const Population& champion, double fitness) {
  if (fitness < 1) fitness_->follow(champion, fitness);
  return fitness >= 1;
}

bool BooleanProblem::review(const Population& champion, Step /*step*/, const ShouldStop& stop) {
  if (champion_fitness(champion) < 1) return false;
  const std::optional<Case> refuting = verifier_->refute(champion.genomes<Node>()[0], stop);
  if (!refuting) {
    proved_ = download(*context_, champion.genomes<Node>()[0]);
  } else if (proved_.empty()) {
    fitness_->remember(*refuting);
  }
  return !refuting;
}

Verdict BooleanProblem::assess(const Population& champion, const Assessment& assessment) {
  const std::span<const Node> genome = champion.genomes<Node>()[0];
  ErrorCounts counts{.basis = ErrorCounts::Basis::proof};
  if (!assessment.solved) {
    verifier_->require_a_case("the table");
    const ShouldStop due = [&] {
      return says_stop(assessment.interrupted) || says_stop(assessment.out_of_time);
    };
    counts = verifier_->count(genome, assessment.step.streams("validation"), due);
    if (assessment.afresh) verifier_->settle(counts, genome, due);
  }
  return verifier_->verdict(counts, cases_.sampled);
}

Counters BooleanProblem::counters() {
  return {.work = {{"gp_ops", fitness_ ? fitness_->gp_operations() : 0}}};
}

std::unique_ptr<Model> BooleanProblem::model(const Population& champion, const Archive* stored) {
  constexpr std::uint64_t kMaxProofSteps = 2'000'000;
  if (stored != nullptr && stored->version() > 1) return load_model(*context_, *stored);
  const std::span<const Node> placed = champion.genomes<Node>()[0];
  std::vector<Node> genome = download(*context_, placed);
  ErrorCounts counts{.basis = ErrorCounts::Basis::proof};
  if (genome != proved_) {
    counts = verifier_->count(placed, Step{}.streams("census"), [] { return true; });
    // A file of version 1 does not say whether its run had a proof.
    if (stored != nullptr) verifier_->settle(counts, placed, after_asking(kMaxProofSteps));
  }
  return std::make_unique<CircuitModel>(*context_, name_, ports_, space_, std::move(genome),
                                        counts);
}

std::unique_ptr<Model> BooleanProblem::load_model(Context& context, const Archive& champion) {
  if (!table_) {
    ports_ = Ports::load(champion);
    choose_space();
  }
  return std::make_unique<CircuitModel>(context, name_, ports_, space_, champion_in(champion),
                                        ErrorCounts::load(champion));
}

}  // namespace brood::detail
