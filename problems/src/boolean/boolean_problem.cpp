#include "boolean_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include <brood/registry.hpp>

#include "sat.hpp"
#include "simplify.hpp"

namespace brood::detail {
namespace {

/// Defaults for tables of up to `inputs` inputs. They are the same on every device, so that a seed
/// gives the same run.
struct Scale {
  std::uint32_t inputs;
  std::uint32_t population;
  std::uint32_t tournament;
  std::uint32_t max_size;
  std::uint32_t max_depth;
  std::uint32_t sample;
};
constexpr std::array kScales{
    Scale{12, 4096, 12, 255, 15, 4096},
    Scale{24, 4096, 12, 511, 15, 2048},
    Scale{48, 16384, 16, 1023, 15, 4096},
    Scale{96, 32768, 16, 4095, 16, 8192},
    Scale{Programs::kMostInputs, 32768, 16, 8191, 18, 16384},
};

const Scale& scale_for(std::uint32_t inputs) {
  return *std::ranges::lower_bound(kScales, inputs, {}, &Scale::inputs);
}

constexpr std::uint32_t kMostCases = 1U << 20U;

struct CircuitFormat {
  std::string_view name;
  std::string_view comment;
  std::string (*write)(const NamedProgram&);
};
constexpr std::array<CircuitFormat, 5> kCircuitFormats{{{"text", "#", to_text},
                                                        {"dot", "//", to_dot},
                                                        {"c", "//", to_c},
                                                        {"verilog", "//", to_verilog},
                                                        {"blif", "#", to_blif}}};

/// Champion files and checkpoints both hold it.
std::vector<Node> champion_in(const Archive& archive) {
  const auto genome = archive.array<Node>("champion.genome");
  return {genome.begin(), genome.end()};
}

/// Any circuit at all would be right for such a table.
void require_a_case(Judge& judge, const std::string& table) {
  if (judge.any_case_matters()) return;
  throw InputError(table + " makes no output 0 or 1 on any case, so there is nothing to get right");
}

}  // namespace

void BooleanProblem::options(Options& options) {
  options.add("functions", functions_, "the gates that programs may use").choices(gates::names());
  options.add("max-size", max_size_, "the most nodes in an output's tree")
      .range(1, Programs::kMostNodes);
  options.add("max-depth", max_depth_, "the most edges from a root to a leaf")
      .range(1, Programs::kMostDepth);
  options.add("adfs", adfs_, "automatically defined functions").range(0, Programs::kMostAdfs);
  options.add("adf-arguments", adf_arguments_, "arguments of each ADF")
      .range(1, Programs::kMostArguments);
  options.add("max-adf-size", max_adf_size_, "the most nodes in an ADF")
      .range(1, Programs::kMostNodes);
  options.add("max-cost", max_cost_, "the most nodes that a branch may execute, calls included")
      .range(1, 1U << 22U);
  options.add("sample", sample_, "cases that a program is scored on, unless there are no more")
      .range(1, kMostCases);
  options.add("sampling", sampling_, "what gets a fresh sample")
      .choices({"generation", "tournament"});
  options
      .add("hard-cases", hard_share_,
           "the part of a generation's sample where cases that the champion missed may stay")
      .range(0, 0.875);
  options
      .add("hard-case-lifetime", hard_lifetime_, "generations that such a case stays, on average")
      .at_least(1);
}

void BooleanProblem::choose_space() {
  space_ = boolean_programs(static_cast<std::uint32_t>(ports_.inputs.names.size()),
                            static_cast<std::uint32_t>(ports_.outputs.names.size()), functions_);
  const Scale& scale = scale_for(space_.inputs);
  space_.adfs = adfs_;
  space_.adf_arguments = adf_arguments_;
  space_.max_adf_size = max_adf_size_;
  space_.max_size = *(max_size_ = max_size_.value_or(scale.max_size));
  space_.max_depth = *(max_depth_ = max_depth_.value_or(scale.max_depth));
  const std::uint32_t usual_cost =
      adfs_ == 0 ? space_.max_size : 4 * std::max(space_.max_size, 1023U);
  space_.max_cost = *(max_cost_ = max_cost_.value_or(usual_cost));
}

void BooleanProblem::choose_cases() {
  const std::uint32_t sample = *(sample_ = sample_.value_or(scale_for(space_.inputs).sample));
  cases_.sampled = space_.inputs >= std::bit_width(sample);
  cases_.count = cases_.sampled ? sample : 1U << space_.inputs;
  const bool one_sample = sampling_ == "generation";
  hard_share_ = hard_share_.value_or(one_sample ? 0.25 : 0);
  if (!one_sample && *hard_share_ > 0) throw InputError("--hard-cases needs --sampling generation");
  cases_.hard_share = cases_.sampled ? *hard_share_ : 0;
  cases_.hard_lifetime = hard_lifetime_;
}

Settings BooleanProblem::search_defaults() const {
  constexpr std::size_t kMostGenomeBytes = std::size_t{1} << 29U;
  const Scale& scale = scale_for(space_.inputs);
  const std::size_t affordable = kMostGenomeBytes / (space_.genes() * sizeof(Node));
  return {
      {"population", std::to_string(std::clamp<std::size_t>(affordable, 64, scale.population))},
      {"tournament-size", std::to_string(scale.tournament)},
      {"crossover-rate", "0.8"},
      {"mutation-rate", "0.4"},
      {"mutation", "subtree:1,point:9"},
  };
}

Task BooleanProblem::describe_search() {
  choose_space();
  choose_cases();
  return {.space = space_,
          .noisy = cases_.sampled,
          .solution_is_final = true,
          .miss_words = space_.outputs * ceil_div(cases_.count, 32U),
          .scores_cohorts = cases_.sampled && sampling_ == "tournament",
          .defaults = search_defaults()};
}

void BooleanProblem::pass_on_notes(const TruthTable& table) const {
  for (const std::string& note : table.notes) assembly_->note(note);
}

Task BooleanProblem::setup(Context& context, Assembly& assembly) {
  context_ = &context;
  assembly_ = &assembly;
  table_ = std::make_unique<TruthTable>(make_table());
  pass_on_notes(*table_);
  ports_ = Ports::of(*table_);
  Task task = describe_search();
  sampler_ = Sampler(context, *table_);
  judge_ = std::make_unique<Judge>(context, space_, *table_, sampler_);
  return task;
}

Task BooleanProblem::setup_model(Context& context, Assembly& assembly, const Archive& champion) {
  context_ = &context;
  assembly_ = &assembly;
  ports_ = Ports::load(champion);
  load_model(champion);
  return describe_search();
}

/// The champion keeps how wrong it is, but none of the table's rows.
void BooleanProblem::save_model(Archive& archive) const {
  ports_.save(archive);
  census_of(champion_in(archive), std::nullopt).save(archive);
}

void BooleanProblem::load_model(const Archive& archive) {
  if (archive.version() > 1) known_ = {champion_in(archive), Census::load(archive)};
}

void BooleanProblem::load(const Archive& archive) {
  fitness_->load(archive);
  // A search that has its solution asks for no further review.
  if (archive.has("solved") && archive.get<std::uint8_t>("solved") != 0)
    known_ = {champion_in(archive), {.basis = Census::Basis::proof}};
}

void BooleanProblem::reserve(const Population& candidates) {
  require_a_case(*judge_, "the table");
  fitness_ = std::make_unique<BooleanFitness>(candidates, sampler_, cases_);
}

void BooleanProblem::evaluate(Population& candidates, Step step) {
  fitness_->evaluate(candidates, step);
}

bool BooleanProblem::review(const Population& champion, Step /*step*/, const ShouldStop& stop) {
  if (champion_fitness(champion) < 1) {
    fitness_->remember_misses(champion);
    return false;
  }
  const std::optional<Case> refuting = judge_->refute(champion.genomes<Node>()[0], stop);
  if (refuting) {
    fitness_->remember(*refuting);
  } else {
    known_ = {download(*context_, champion.genomes<Node>()[0]), {.basis = Census::Basis::proof}};
  }
  return !refuting;
}

Verdict BooleanProblem::assess(const Population& champion, const Assessment& assessment) {
  if (!assessment.data) {
    require(judge_ != nullptr, "a champion without its table needs --data");
    return assess_on(*judge_, champion, assessment);
  }
  TruthTable table = read_truth_table(*assessment.data);
  pass_on_notes(table);
  ports_.align(table, assessment.data->string());
  const Sampler sampler(champion.context(), table);
  Judge judge(champion.context(), space_, table, sampler);
  return assess_on(judge, champion, assessment);
}

Verdict BooleanProblem::assess_on(Judge& judge, const Population& champion,
                                  const Assessment& assessment) const {
  const std::span<const Node> genome = champion.genomes<Node>()[0];
  Census census{.basis = Census::Basis::proof};
  if (!assessment.solved || assessment.data) {
    require_a_case(judge, assessment.data ? assessment.data->string() : "the table");
    const ShouldStop due = [&] {
      return (interrupted_ && interrupted_()) ||
             (assessment.out_of_time && assessment.out_of_time());
    };
    census = judge.count(genome, assessment.step.streams("validation"), due);
    if (assessment.afresh) judge.settle(census, genome, due);
  }
  return {.fitness = census.accuracy(),
          .held_out = cases_.sampled || assessment.data.has_value(),
          .solved = census.solved(),
          .evidence = census.solved() ? judge.method() : census.shortfall()};
}

Census BooleanProblem::census_of(std::span<const Node> genome,
                                 const std::optional<ShouldStop>& proof) const {
  if (std::ranges::equal(genome, known_.genome)) return known_.census;
  require(judge_ != nullptr, "only the saved champion can be exported without its table");
  const Buffer<Node> placed(*context_, genome);
  Census census = judge_->count(placed.span(), Step{}.streams("census"), [] { return true; });
  if (proof) judge_->settle(census, placed.span(), *proof);
  return census;
}

std::map<std::string, double> BooleanProblem::work() {
  return {{"gp_ops", fitness_ ? fitness_->gp_operations() : 0}};
}

std::vector<std::string> BooleanProblem::formats() const {
  std::vector<std::string> names;
  names.reserve(kCircuitFormats.size());
  for (const CircuitFormat& format : kCircuitFormats) names.emplace_back(format.name);
  return names;
}

NamedProgram BooleanProblem::program_of(const Population& champion) const {
  return {name_, ports_.inputs.names, ports_.outputs.names, space_,
          simplify(space_, download(champion.context(), champion.genomes<Node>()[0]))};
}

std::vector<Figure> BooleanProblem::illustrate(const Population& champion) {
  return to_figures(program_of(champion));
}

std::string BooleanProblem::export_champion(const Population& champion, std::string_view format) {
  const auto* const found = std::ranges::find(kCircuitFormats, format, &CircuitFormat::name);
  if (found == kCircuitFormats.end())
    throw InputError(fmt::format("there is no format {}", format));
  constexpr std::uint64_t kMostProofSteps = 2'000'000;
  const Census census = census_of(download(champion.context(), champion.genomes<Node>()[0]),
                                  after_asking(kMostProofSteps));
  std::string head;
  if (!census.solved()) {
    const std::string warning = "This circuit is " + census.shortfall() + ".";
    assembly_->note(warning);
    head = fmt::format("{} {}\n", found->comment, warning);
  }
  return head + found->write(program_of(champion));
}

}  // namespace brood::detail
