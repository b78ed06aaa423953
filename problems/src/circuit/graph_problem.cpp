#include "graph_problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/text.hpp>
#include <brood/registry.hpp>

#include "graph_fitness.hpp"
#include "graph_model.hpp"
#include "starts.hpp"

namespace brood::detail {
namespace {

/// The words that a walk may have in a GPU's shared memory, on an H100.
constexpr std::size_t kSharedWords = 58'000;

/// The distinct points of a champion or a front, the smallest first.
std::vector<Netlist> circuits_in(const Circuits& space, std::span<const Circuits::Gene> genomes) {
  require(!genomes.empty() && genomes.size() % space.genes() == 0,
          "the champion's circuit is damaged");
  std::vector<Netlist> circuits;
  for (std::size_t first = 0; first < genomes.size(); first += space.genes()) {
    space.check(genomes.subspan(first, space.genes()));
    circuits.push_back(space.decode(genomes.subspan(first, space.genes())));
  }
  std::ranges::stable_sort(circuits, {},
                           [](const Netlist& c) { return std::pair(c.wires(), c.depth()); });
  std::uint32_t shallowest = ~0U;
  std::erase_if(circuits, [&](const Netlist& circuit) {
    return circuit.depth() >= std::exchange(shallowest, std::min(shallowest, circuit.depth()));
  });
  return circuits;
}

}  // namespace

void GraphProblem::options(Options& options) {
  options.add("start", start_,
              "a circuit to improve, in AIGER or BLIF; without a table, what it computes is kept");
  options.add("gate-set", gate_set_, "and gates with free inverters, or xor gates as well")
      .choices({"and", "xor"});
  options.add("depth-limit", depth_limit_, "the most gates on a path from an input to an output")
      .range(0, Circuits::kMaxGates);
  options.add("front", front_, "find the fewest gates for each depth");
  options.add("max-gates", max_gates_, "the most gates of any circuit in the search")
      .range(0, Circuits::kMaxGates);
}

void GraphProblem::choose_space() {
  space_ = {.inputs = static_cast<std::uint32_t>(specification_.ports.inputs.names.size()),
            .outputs = static_cast<std::uint32_t>(specification_.ports.outputs.names.size()),
            .max_gates = max_gates_.value_or(0),
            .xors = gate_set_ == "xor",
            .depth_limit = depth_limit_,
            .trades_depth = front_};
}

Task GraphProblem::setup(Context& context, Assembly& assembly) {
  require(table_->has_value() || start_.has_value(), "circuit needs --table, --start or both");
  context_ = &context;
  specification_ = Specification::read(*table_, start_);
  for (const std::string& note : specification_.notes) assembly.note(note);
  const std::vector<Netlist> starts =
      make_starts(specification_, gate_set_ == "xor", depth_limit_ || front_,
                  max_gates_.value_or(Circuits::kMaxGates));
  // A walk climbs above its start before it cools.
  const std::uint32_t largest = starts.back().size();
  max_gates_ = max_gates_.value_or(std::min(largest + largest / 4 + 16, Circuits::kMaxGates));
  choose_space();
  for (const Netlist& start : starts)
    std::ranges::copy(space_.encode(start), std::back_inserter(start_rows_));
  space_.starts = rows(std::span(start_rows_), space_.genes());

  std::optional<BooleanTable> cases;
  if (specification_.table) cases = cases_that_matter(*specification_.table);
  if (cases) {
    const BooleanCases all = cases->cases();
    for (std::uint32_t row = 0; row < all.inputs + all.outputs; ++row) {
      const auto words = row < all.inputs ? all.input(row) : all.care(row - all.inputs);
      std::ranges::copy(words.first(all.used_words()), std::back_inserter(case_rows_));
    }
    space_.cases = rows(std::span(case_rows_), all.used_words());
  }
  choose_device(context, starts);
  prover_ = std::make_unique<Prover>(context, space_, specification_);
  if (const std::optional<Source> start = start_; start && table_->has_value())
    prover_->check_given(start->path().string());
  place_cases(std::move(cases));
  evaluator_ = std::make_unique<CircuitEvaluator>(context, space_);
  return describe_search(starts, assembly.settings());
}

void GraphProblem::choose_device(Context& context, const std::vector<Netlist>& starts) const {
  const std::size_t words = starts.front().size() * (space_.cases.width + 10);
  if (context.on_gpu() && context.may_fall_back() &&
      (space_.cases.count == 0 || words > kSharedWords))
    context.fall_back("a CPU's few quick walks do better on so large or wide a circuit");
}

void GraphProblem::place_cases(std::optional<BooleanTable> cases) {
  constexpr std::uint32_t kSample = 2048;
  cases_ =
      CaseTables(*context_, space_.inputs, space_.outputs, cases ? cases->cases().count : kSample);
  const BooleanCases& placed = cases_.view();
  if (!cases) return prover_->draw(placed);
  copy(*context_, std::span(placed.data, placed.words()),
       std::span(cases->cases().data, placed.words()));
}

/// As many walks as fit a large GPU's shared memory, once the circuits have shrunk a little. More
/// would wait for their turn.
std::uint32_t GraphProblem::gpu_population(std::uint32_t gates) const {
  constexpr std::size_t kProcessors = 128;
  const std::size_t words = (gates + space_.inputs) * (space_.cases.width + 10);
  return static_cast<std::uint32_t>(kProcessors *
                                    std::clamp<std::size_t>(kSharedWords * 5 / 4 / words, 1, 16));
}

Task GraphProblem::describe_search(const std::vector<Netlist>& starts,
                                   const Settings& given) const {
  Task task{.space = space_,
            .objectives = std::vector(front_ ? 2 : 1, Direction::minimize),
            .constraints = {.inequalities = depth_limit_ ? 1U : 0U},
            .proves = true,
            .starts_solved = true};
  std::uint32_t usual = front_ ? 16 : 8;
  if (context_->on_gpu() && space_.cases.count > 0) {
    usual = gpu_population(starts.front().size());
  } else {
    // One long walk finds more than several short ones.
    task.timed_population =
        std::max(static_cast<std::uint32_t>(context_->threads()), front_ ? usual : 1);
  }
  task.population = usual;
  double population = usual;
  if (const auto own = given.find("population");
      own != given.end() && own->second.texts.size() == 1)
    population = std::max(parse_number<double>(own->second.texts[0]).value_or(1), 1.0);
  // With no limit given, a population above the usual gets fewer generations, and so takes as long.
  const double generations = std::max(100 * std::min(usual / population, 1.0), 10.0);
  task.defaults = {{"strategy", front_ ? "nsga2" : "demes"},
                   {"mutation-rate", "1"},
                   {"crossover-rate", front_ ? "0" : "0.5"},
                   {"generations", fmt::format("{:.0f}", generations)}};
  // Selection among many cools the search, and hotter walks make up for that.
  constexpr double kMany = 128;
  if (population >= kMany && !front_) task.defaults["heat"] = "0.8";
  // The first generation has the smallest start that is shallow enough, or else the shallowest.
  const auto lateness = [&](const Netlist& start) {
    return std::max(start.depth(), depth_limit_.value_or(~0U));
  };
  task.start_from(space_.encode(*std::ranges::min_element(starts, {}, lateness)));
  return task;
}

void GraphProblem::reserve(const Population& candidates) {
  errors_ = Buffer<std::uint32_t>(*context_, candidates.size());
  depths_ = Buffer<std::uint32_t>(*context_, depth_limit_ || front_ ? candidates.size() : 0);
}

void GraphProblem::evaluate(Population& candidates, Step /*step*/) {
  const std::span errors = errors_.span().first(candidates.size());
  const std::span depths = depths_.span().first(std::min(depths_.size(), errors.size()));
  evaluator_->evaluate(candidates.genomes<Circuits::Gene>().flat(), cases_.view(), {errors},
                       depths);
  write_fitness(candidates, space_, errors, depths);
}

/// The first proof is never cut short, so that a run always has a right circuit to show.
bool GraphProblem::review(const Population& champion, Step /*step*/, const ShouldStop& stop) {
  const bool right =
      prover_->proves(champion.genomes<Circuits::Gene>()[0], has_proof_ ? stop : ShouldStop());
  if (!right && !has_proof_) throw Error("the first generation's best circuit is wrong");
  has_proof_ = true;
  return right;
}

void GraphProblem::load(const Archive& archive) {
  has_proof_ = archive.get<std::uint8_t>("solved") != 0;
  if (has_proof_) prover_->trust(archive.array<Circuits::Gene>("champion.genome"));
}

Verdict GraphProblem::assess(const Population& champion, const Assessment& assessment) {
  const auto* model = dynamic_cast<const GraphModel*>(assessment.model);
  const Netlist circuit =
      model != nullptr ? model->circuit()
                       : space_.decode(download(*context_, champion.genomes<Circuits::Gene>()[0]));
  Prover& prover = *prover_;
  const bool right =
      assessment.solved ||
      prover.proves(Buffer<Circuits::Gene>(*context_, space_.encode(circuit)).span(), {});
  Verdict verdict{.fitness = static_cast<double>(circuit.size()),
                  .solved = right,
                  .evidence = right ? prover.method() : "wrong on at least one case"};
  if (depth_limit_) {
    verdict.violation = circuit.depth() - std::min(circuit.depth(), *depth_limit_);
    verdict.solved = right && verdict.feasible();
    if (right && !verdict.solved)
      verdict.evidence = fmt::format("deeper than {}, though {}", *depth_limit_, verdict.evidence);
  }
  if (model != nullptr) {
    model->describe(verdict);
  } else {
    describe_size(circuit, verdict);
  }
  return verdict;
}

std::unique_ptr<Model> GraphProblem::model(const Population& champion, const Archive* stored) {
  const Rows<Circuits::Gene> genomes = champion.genomes<Circuits::Gene>();
  // Reviews see only the smallest circuit of a front.
  for (std::size_t i = 0; stored == nullptr && (front_ || !has_proof_) && i < genomes.count; ++i) {
    if (!prover_->proves(genomes[i], {})) throw Error("a circuit of the front is wrong");
  }
  return std::make_unique<GraphModel>(*context_, specification_.ports,
                                      circuits_in(space_, download(*context_, genomes.flat())),
                                      front_);
}

std::unique_ptr<Model> GraphProblem::load_model(Context& context, const Archive& champion) {
  specification_.ports = Ports::load(champion);
  choose_space();
  space_.check();
  return std::make_unique<GraphModel>(
      context, specification_.ports,
      circuits_in(space_, champion.array<Circuits::Gene>("champion.genome")), front_);
}

}  // namespace brood::detail
