#include "fitness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <brood/launch.hpp>

namespace brood::detail {
namespace {

/// The nodes of a program once its ADFs are written out, up to a billion.
BROOD_HD std::uint32_t written_size(const Programs& space, std::span<const Node> genome) {
  if (space.adfs == 0) return space.size(genome);
  constexpr float kMax = 1e9F;
  /// A branch's own nodes, and how often it repeats each argument.
  struct Body {
    float nodes;
    std::array<float, Programs::kMaxArguments> uses;
  };
  std::array<Body, Programs::kMaxAdfs + 1> bodies{};
  // How often each subtree that is still to come will be written.
  std::array<float, Programs::kMaxDepth * Programs::kMaxArguments> repeats;
  for (std::uint32_t branch = 0; branch <= space.adfs; ++branch) {
    Body& body = bodies[branch];
    std::size_t open = 0;
    repeats[open++] = 1;
    for (const Node node : space.tree(genome, branch)) {
      const float own = repeats[--open];
      if (node.is_call()) {
        body.nodes = std::min(body.nodes + own * bodies[node.index()].nodes, +kMax);
      } else if (node.is_evolved() && !node.is_constant()) {
        body.uses[node.index()] += own;
      } else {
        body.nodes += own;
      }
      for (std::uint32_t k = node.arity(); k-- > 0;)
        repeats[open++] =
            node.is_call() ? std::min(own * bodies[node.index()].uses[k], +kMax) : own;
    }
  }
  return static_cast<std::uint32_t>(std::min(bodies[space.adfs].nodes, +kMax));
}

}  // namespace

void RowPlan::options(Options& options) {
  options.add("sample-rows", sample_rows, "with more training rows, a generation draws this many")
      .range(1, 1U << 30U);
  options.add("fit-steps", fit_steps, "steps that fit a formula's constants; 0 for none")
      .range(0, 1000);
  options.add("fit-share", fit_share, "the chance that a formula is fitted").range(0, 1);
  options.add("fit-rows", fit_rows, "the most rows that those steps look at").range(1, 1U << 30U);
}

FormulaFitness::FormulaFitness(const Population& candidates, const Dataset& training,
                               RealScoring scoring, const RowPlan& plan)
    : training_(&training),
      plan_(plan),
      evaluator_(candidates.context(), candidates.layout().space.as<Programs>(), scoring),
      records_(candidates.context(), candidates.layout().space.as<Programs>()) {
  reserve(candidates);
}

void FormulaFitness::reserve(const Population& candidates) {
  scores_ = Buffer<RealScore>(candidates.context(), candidates.size());
  fitted_ = Buffer<std::uint8_t>(candidates.context(), candidates.size());
  if (candidates.layout().miss_words > 0) misses_.emplace(candidates);
}

void FormulaFitness::evaluate(Population& candidates, Step step) {
  Context& context = candidates.context();
  const Streams draws = step.streams("rows");
  const RealCases cases = training_->window(plan_.sample_rows, draws[0]);
  const Rows<Node> genomes = candidates.genomes<Node>();
  const std::span scores = scores_.span().first(candidates.size());
  const std::span fitted = fitted_.span().first(candidates.size());
  const Streams lots = step.streams("fitting");
  const double share = plan_.fit_share;
  for_each(context, fitted.size(),
           [=] BROOD_HD(std::size_t i) { fitted[i] = lots[i].chance(share) ? 1 : 0; });
  evaluator_.fit(genomes.flat(), cases, scores,
                 {plan_.fit_steps, training_->window(plan_.fit_rows, draws[1]), fitted});

  const auto space = candidates.layout().space.as<Programs>();
  const std::span losses = candidates.fitness().flat();
  const std::span sizes = candidates.sizes();
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) {
    sizes[i] = std::min(written_size(space, genomes[i]), space.max_cost + 1);
    losses[i] =
        sizes[i] > space.max_size ? std::numeric_limits<double>::quiet_NaN() : scores[i].loss;
  });

  if (cases.rows < training_->rows()) records_.rescore(evaluator_, cases);
  records_.update(candidates);
  if (misses_)
    misses_->mark(candidates, evaluator_, training_->window(EpsilonLexicase::kRows, draws[2]),
                  scores);

  // The records stay in the search's units.
  if (const double factor = training_->loss_factor(); factor != 1) {
    for_each(context, losses.size(), [=] BROOD_HD(std::size_t i) {
      if (!std::isnan(losses[i])) losses[i] *= factor;
    });
  }
}

}  // namespace brood::detail
