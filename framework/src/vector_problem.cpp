#include <brood/detail/vector_problem.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include <brood/internal/vector_model.hpp>
#include <brood/vectors.hpp>

#include "clocks.hpp"

namespace brood::detail {
namespace {

/// The summary's line for a champion of numbers, if they are few enough to read.
std::string best_point(const Population& champion) {
  constexpr std::size_t kMaxShown = 32;
  const Space& space = champion.layout().space;
  if (space.is(Bits::kName) || space.genome_bytes() > kMaxShown * space.gene_bytes()) return {};
  std::vector<std::string> texts =
      gene_texts(space, download(champion.context(), champion.genomes<std::byte>()[0]));
  if (texts.empty() || champion.ordering().objectives() > 1) return {};
  for (std::size_t k = 0; k < space.variables().size(); ++k)
    texts[k].insert(0, space.variables()[k].name + "=");
  return fmt::format("{:<11} {}\n", "best point", fmt::join(texts, " "));
}

}  // namespace

Task VectorProblem::described(Task task) {
  task.validations = task.noisy ? kValidations : 0;
  task.costly = task.costly || !task.space.variables().empty();
  noisy_ = task.noisy;
  return task;
}

void VectorProblem::evaluate(Population& candidates, Step step) {
  std::vector<std::uint8_t> scored(candidates.context().on_gpu() ? 0 : candidates.size());
  evaluate_rest(candidates, step, {scored});
}

void VectorProblem::score_each(Context& context, Step step, const BatchProgress& progress,
                               const RangeBody& score) {
  constexpr double kSecondsBetweenLooks = 1e-3;
  constexpr double kMaxStride = 256;
  const Stopwatch stopwatch;
  std::atomic<bool> stopped = false;
  try {
    // One call may take long, so the work splits down to single genomes.
    Engine::parallel_for(context, progress.scored.size(), 1, [&](std::size_t i, std::size_t end) {
      for (; i < end && !stopped; i += stride_) {
        score(i, std::min(i + stride_, end));
        if (progress.finished) progress.finished(i, std::min(i + stride_, end));
        if (says_stop(progress.stop)) stopped = true;
      }
    });
  } catch (...) {
    const bool validating = step.generation > ~step.generation;
    rethrow_as_failure(
        "the fitness function",
        validating ? "on the champion" : fmt::format("in generation {}", step.generation));
  }
  if (stopped && std::ranges::count(progress.scored, 0) > 0) throw Interrupted();
  const double each = stopwatch.seconds() / static_cast<double>(progress.scored.size());
  stride_ = static_cast<std::size_t>(std::clamp(kSecondsBetweenLooks / each, 1.0, kMaxStride));
}

Verdict VectorProblem::assess(const Population& champion, const Assessment& assessment) {
  // The end of a run spends no evaluation on a fitness that it knows.
  Verdict verdict = noisy_ || assessment.afresh ? validate(champion, assessment)
                                                : Problem::assess(champion, assessment);
  verdict.details = best_point(champion);
  return verdict;
}

Verdict VectorProblem::validate(const Population& champion, const Assessment& assessment) {
  Context& context = champion.context();
  const std::size_t wanted = noisy_ ? assessment.validations.value_or(kValidations) : 1;
  Population copies(context, champion.layout(), wanted);
  copies.gather(0, champion, Buffer<std::uint32_t>(context, wanted).span());
  std::vector<std::uint8_t> scored(wanted);
  const ShouldStop stop = [&] {
    return says_stop(assessment.interrupted) || says_stop(assessment.out_of_time);
  };
  try {
    // No generation shares these random numbers.
    evaluate_rest(copies, {assessment.step.seed, ~assessment.step.generation}, {scored, stop});
    std::ranges::fill(scored, 1);
  } catch (const Interrupted&) {
    if (says_stop(assessment.interrupted)) throw;
  }

  const std::vector<double> scores = download(context, copies.fitness().flat());
  const auto count = static_cast<std::uint64_t>(std::ranges::count(scored, 1));
  if (count == 0) {
    Verdict known = Problem::assess(champion, assessment);
    known.evidence = "no time was left to validate it";
    return known;
  }
  std::vector<double> means(copies.fitness().width);
  for (std::size_t i = 0; i < wanted; ++i) {
    if (scored[i] == 0) continue;
    const std::span<const double> values = rows(std::span(scores), means.size())[i];
    if (assessment.scored) assessment.scored(values);
    std::ranges::transform(means, values, means.begin(), std::plus());
  }
  for (double& mean : means) mean /= static_cast<double>(count);
  Verdict verdict = verdict_on(champion, means);
  verdict.evaluations = count;
  verdict.held_out = noisy_;
  if (noisy_ && verdict.evaluations < kValidations)
    verdict.evidence = fmt::format("the limits left {} fresh scores", verdict.evaluations);
  return verdict;
}

}  // namespace brood::detail
