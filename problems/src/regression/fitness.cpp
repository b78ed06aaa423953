#include "fitness.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <brood/launch.hpp>

#include "bounds.hpp"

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
  options
      .add("refit-steps", refit_steps,
           "further steps on all of a generation's rows, for its leaders")
      .range(0, 1000);
  options
      .add("pole-penalty", pole_penalty,
           "the share by which a loss counts as larger if the formula may be unbounded")
      .range(0, 1e6);
}

FormulaFitness::FormulaFitness(const Population& candidates, const Dataset& training,
                               RealScoring scoring, const RowPlan& plan, std::uint32_t max_size)
    : training_(&training),
      plan_(plan),
      max_size_(max_size),
      evaluator_(candidates.context(), candidates.layout().space.as<Programs>(), scoring),
      leads_(candidates.context(), max_size + 1),
      records_(candidates.context(), candidates.layout().space.as<Programs>()) {
  reserve(candidates);
}

void FormulaFitness::reserve(const Population& candidates) {
  const std::size_t count = std::max(candidates.size(), records_.holders().size());
  scores_ = Buffer<RealScore>(candidates.context(), count);
  fitted_ = Buffer<std::uint8_t>(candidates.context(), candidates.size());
  bounds_ = Buffer<RealBounds>(candidates.context(), count);
  if (candidates.layout().miss_words > 0) misses_.emplace(candidates);
}

void FormulaFitness::fit(Population& candidates, const RealCases& cases, Step step) {
  const auto space = candidates.layout().space.as<Programs>();
  const Rows<Node> genomes = candidates.genomes<Node>();
  const std::span sizes = candidates.sizes();
  const std::span fitted = fitted_.span().first(candidates.size());
  const Streams lots = step.streams("fitting");
  const double share = plan_.fit_share;
  const std::uint32_t max_size = max_size_;
  for_each(candidates.context(), fitted.size(), [=] BROOD_HD(std::size_t i) {
    sizes[i] = std::min(written_size(space, genomes[i]), space.max_cost + 1);
    fitted[i] = sizes[i] <= max_size && lots[i].chance(share) ? 1 : 0;
  });
  const RealCases sample = training_->window(plan_.fit_rows, step.streams("rows")[1]);
  evaluator_.fit(genomes.flat(), cases, scores_.span().first(fitted.size()),
                 {plan_.fit_steps, sample, fitted});
  if (sample.rows < cases.rows && plan_.fit_steps > 0 && plan_.refit_steps > 0)
    refit_leaders(candidates, cases);
}

/// Constants from a sample miss the least loss by more than a mature search gains in a generation.
void FormulaFitness::refit_leaders(Population& candidates, const RealCases& cases) {
  constexpr double kMargin = 1.1;
  Context& context = candidates.context();
  const std::span scores = scores_.span().first(candidates.size());
  const std::span fitted = fitted_.span().first(candidates.size());
  const std::span sizes = candidates.sizes();
  const std::span leads = leads_.span();
  // The bits of doubles that are not negative have their order.
  for_each(context, leads.size(), [=] BROOD_HD(std::size_t size) {
    leads[size] = bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
  });
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) {
    if (sizes[i] < leads.size())
      atomic_min(leads[sizes[i]], bit_cast<std::uint64_t>(scores[i].loss));
  });
  for_each(context, scores.size(), [=] BROOD_HD(std::size_t i) {
    for (std::size_t size = 1; fitted[i] != 0 && size <= sizes[i]; ++size)
      fitted[i] = scores[i].loss <= kMargin * bit_cast<double>(leads[size]) ? 1 : 0;
  });
  evaluator_.fit(candidates.genomes<Node>().flat(), cases, scores,
                 {.steps = plan_.refit_steps, .chosen = fitted, .scored = true});
}

void FormulaFitness::assign_fitness(Population& candidates) {
  const std::span scores = scores_.span().first(candidates.size());
  const std::span bounds = bounds_.span().first(candidates.size());
  const std::span losses = candidates.fitness().flat();
  const std::span sizes = candidates.sizes();
  const std::uint32_t max_size = max_size_;
  const double penalty = plan_.pole_penalty;
  const double usual_width = training_->usual_width();
  const double widest_angle = resolved_angle(training_->rows());
  if (penalty > 0) evaluator_.bound(candidates.genomes<Node>().flat(), training_->box(), bounds);
  for_each(candidates.context(), scores.size(), [=] BROOD_HD(std::size_t i) {
    const auto [low, high] = bounds[i].values;
    const double width = std::fabs(scores[i].slope * (static_cast<double>(high) - low));
    const double faults =
        bounds[i].widest_angle > widest_angle ? kAliasing : wildness(width, usual_width);
    const double factor = penalty > 0 ? 1 + penalty * faults : 1;
    losses[i] = sizes[i] > max_size || std::isnan(scores[i].loss)
                    ? std::numeric_limits<double>::quiet_NaN()
                    : factor * scores[i].loss;
  });
}

void FormulaFitness::evaluate(Population& candidates, Step step) {
  Context& context = candidates.context();
  const Streams draws = step.streams("rows");
  const RealCases cases = training_->window(plan_.sample_rows, draws[0]);
  // The record holders must compare with this generation.
  if (cases.rows < training_->rows()) {
    Population& holders = records_.holders();
    evaluator_.evaluate(holders.genomes<Node>().flat(), cases,
                        scores_.span().first(holders.size()));
    assign_fitness(holders);
  }
  fit(candidates, cases, step);
  assign_fitness(candidates);

  const std::span scores = scores_.span().first(candidates.size());
  const std::span losses = candidates.fitness().flat();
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
