#include <brood/detail/vector_problem.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <brood/detail/adapter.hpp>
#include <brood/detail/text.hpp>
#include <brood/vectors.hpp>
#include <tuple>

#include "clocks.hpp"

namespace brood::detail {
namespace {

using Table = std::vector<std::vector<std::string>>;

/// Calls `visit` with an empty space of each built-in kind.
template <class Visit>
void for_each_kind(const Visit& visit) {
  std::apply([&](auto... kinds) { (visit(kinds), ...); },
             std::tuple<Bits, Integers, Reals, Floats, Permutations>());
}

/// A header, and a row for each individual. All are empty for a space of a user's own.
Table genes_of(const Population& population) {
  Table table(population.size() + 1);
  for_each_kind([&]<class Genomes>(Genomes /*kind*/) {
    if (population.layout().space.name() != Genomes::kName) return;
    const auto& space = population.layout().space.as<Genomes>();
    const auto genes =
        download(population.context(), population.genomes<typename Genomes::Gene>().flat());
    for (int k = 0; k < space.size; ++k) table[0].push_back(fmt::format("x{}", k));
    for (std::size_t i = 0; i < population.size(); ++i) {
      const auto genome = view_of(space, rows(std::span(genes), space.genes())[i]);
      for (int k = 0; k < space.size; ++k) table[i + 1].push_back(fmt::format("{}", +genome[k]));
    }
  });
  return table;
}

/// The summary's line for a champion of numbers, if they are few enough to read.
std::string best_point(const Population& champion) {
  constexpr std::size_t kMostShown = 32;
  const Space& space = champion.layout().space;
  if (space.is(Bits::kName) || space.genome_bytes() > kMostShown * space.gene_bytes()) return {};
  const Table table = genes_of(champion);
  if (table[0].empty() || champion.layout().objectives > 1) return {};
  return fmt::format("{:<11} {}\n", "best point", fmt::join(table[1], " "));
}

}  // namespace

Task VectorProblem::described(Task task) {
  task.validations = task.noisy ? kValidations : 0;
  return task_ = std::move(task);
}

void VectorProblem::save_model(Archive& archive) const {
  for_each_kind([&]<class Genomes>(Genomes /*kind*/) {
    if (task_.space.name() != Genomes::kName) return;
    archive.put("space", Genomes::kName);
    archive.put("space.size", task_.space.as<Genomes>().size);
    archive.put("objectives", std::span(task_.objectives));
  });
}

Task VectorProblem::setup_model(Context& context, Assembly& assembly, const Archive& champion) {
  if (!champion.has("space")) return Problem::setup_model(context, assembly, champion);
  const auto objectives = champion.array<Direction>("objectives");
  Task task{.space = {}, .objectives = {objectives.begin(), objectives.end()}};
  for_each_kind([&]<class Genomes>(Genomes space) {
    if (champion.text("space") != Genomes::kName) return;
    space.size = champion.get<int>("space.size");
    // No operator will read the genes, so any bounds will do.
    if constexpr (requires { space.lower; }) {
      space.upper = Genomes::kFarthest;
      space.lower = -space.upper - (std::is_same_v<Genomes, Integers> ? 1 : 0);
    }
    task.space = space;
  });
  const std::size_t bytes = champion.array<std::byte>("champion.genome").size();
  require(
      !objectives.empty() && task.space.genome_bytes() > 0 && task.space.genome_bytes() <= bytes,
      "the champion does not fit the space that it names");
  return described(std::move(task));
}

void VectorProblem::evaluate(Population& candidates, Step step) {
  std::vector<std::uint8_t> scored(candidates.context().on_gpu() ? 0 : candidates.size());
  evaluate_rest(candidates, step, {scored, interrupted_});
}

void VectorProblem::score_each(Context& context, Step step, const Backlog& backlog,
                               const RangeBody& score) {
  constexpr double kSecondsBetweenLooks = 1e-3;
  constexpr double kLongestStride = 256;
  const Stopwatch stopwatch;
  std::atomic<bool> stopped = false;
  try {
    // One call may take long, so the work splits down to single genomes.
    Engine::parallel_for(context, backlog.scored.size(), 1, [&](std::size_t i, std::size_t end) {
      for (; i < end && !stopped; i += stride_) {
        score(i, std::min(i + stride_, end));
        if (backlog.stop && backlog.stop()) stopped = true;
      }
    });
  } catch (...) {
    const bool validating = step.generation > ~step.generation;
    rethrow_as_failure(
        "the fitness function",
        validating ? "on the champion" : fmt::format("in generation {}", step.generation));
  }
  if (stopped && std::ranges::count(backlog.scored, 0) > 0) throw Interrupted();
  const double each = stopwatch.seconds() / static_cast<double>(backlog.scored.size());
  stride_ = static_cast<std::size_t>(std::clamp(kSecondsBetweenLooks / each, 1.0, kLongestStride));
}

Verdict VectorProblem::assess(const Population& champion, const Assessment& assessment) {
  assessment.refuse_data();
  // The end of a run spends no evaluation on a fitness that it knows.
  Verdict verdict = task_.noisy || assessment.afresh
                        ? validate(champion, assessment)
                        : Verdict{.fitness = champion_fitness(champion)};
  verdict.details = best_point(champion);
  return verdict;
}

Verdict VectorProblem::validate(const Population& champion, const Assessment& assessment) {
  Context& context = champion.context();
  const std::size_t wanted = task_.noisy ? assessment.validations.value_or(kValidations) : 1;
  Population copies(context, champion.layout(), wanted);
  copies.gather(0, champion, Buffer<std::uint32_t>(context, wanted).span());
  std::vector<std::uint8_t> scored(wanted);
  const ShouldStop stop = [&] {
    return interrupted() || (assessment.out_of_time && assessment.out_of_time());
  };
  try {
    // No generation shares these random numbers.
    evaluate_rest(copies, {assessment.step.seed, ~assessment.step.generation}, {scored, stop});
    std::ranges::fill(scored, 1);
  } catch (const Interrupted&) {
    if (interrupted()) throw;
  }

  const std::vector<double> scores = download(context, copies.fitness().flat());
  Verdict verdict{.evaluations = static_cast<std::uint64_t>(std::ranges::count(scored, 1))};
  if (verdict.evaluations == 0)
    return {.fitness = champion_fitness(champion), .evidence = "no time was left to validate it"};
  for (std::size_t i = 0; i < wanted; ++i)
    verdict.fitness += scored[i] != 0 ? scores[i * copies.fitness().width] : 0;
  verdict.fitness /= static_cast<double>(verdict.evaluations);
  verdict.held_out = task_.noisy;
  if (task_.noisy && verdict.evaluations < kValidations)
    verdict.evidence = fmt::format("the limits left {} fresh scores", verdict.evaluations);
  return verdict;
}

std::string VectorProblem::export_champion(const Population& champion,
                                           std::string_view /*format*/) {
  Table table = genes_of(champion);
  if (table[0].empty()) {
    throw InputError(fmt::format("{} cannot be written as CSV", champion.layout().space.name()));
  }

  const std::size_t objectives = champion.layout().objectives;
  const std::vector<double> fitness = download(champion.context(), champion.fitness().flat());
  for (std::size_t k = 0; k < objectives && objectives > 1; ++k) {
    table[0].push_back(fmt::format("f{}", k));
    for (std::size_t i = 0; i < champion.size(); ++i) {
      table[i + 1].push_back(fmt::format("{}", fitness[i * objectives + k]));
    }
  }
  std::string text;
  for (const auto& row : table) text += fmt::format("{}\n", fmt::join(row, ","));
  return text;
}

std::vector<Figure> VectorProblem::illustrate(const Population& champion) {
  std::vector<Figure> figures;
  const Rows<double> fitness = champion.fitness();
  for (std::size_t k = 1; k < fitness.width; ++k) {
    Chart::Series front{"", {}, {}, Chart::Mark::dots};
    for (std::size_t i = 0; i < fitness.count; ++i) {
      front.x.push_back(fitness[i][0]);
      front.y.push_back(fitness[i][k]);
    }
    figures.push_back({"Pareto front", Chart{"f0", fmt::format("f{}", k), {front}}});
  }
  Chart::Series genes{"", {}, {}, Chart::Mark::dots};
  for (const Table table = genes_of(champion); const std::string& gene : table[1]) {
    genes.x.push_back(static_cast<double>(genes.y.size()));
    genes.y.push_back(parse_number<double>(gene).value_or(0));
  }
  if (!genes.x.empty()) figures.push_back({"Genes", Chart{"place", "value", {genes}}});
  return figures;
}

}  // namespace brood::detail
