#include "fitness.hpp"

#include <algorithm>

#include <brood/launch.hpp>

namespace brood::detail {
namespace {

/// Cohorts take turns at a bounded number of tables.
std::size_t tables_for(const Population& candidates, std::uint32_t cases) {
  const std::size_t bytes = candidates.context().on_gpu() ? 256U << 20U : 8U << 20U;
  const std::size_t cohort = candidates.layout().cohort;
  if (cohort == 0) return 1;
  const auto& space = candidates.layout().space.as<Programs>();
  const BooleanCases one{nullptr, space.inputs, space.outputs, cases};
  return std::clamp<std::size_t>(bytes / sizeof(std::uint32_t) / one.words(), 1,
                                 ceil_div(candidates.size(), cohort));
}

}  // namespace

BooleanFitness::BooleanFitness(const Population& candidates, const Sampler& sampler,
                               const CasePlan& plan)
    : sampler_(&sampler),
      sampled_(plan.sampled),
      evaluator_(candidates.context(), candidates.layout().space.as<Programs>(),
                 candidates.size()) {
  Context& context = candidates.context();
  const auto& space = candidates.layout().space.as<Programs>();
  cases_ = CaseTables(context, space.inputs, space.outputs, plan.count,
                      tables_for(candidates, plan.count));
  counterexamples_ = Counterexamples(context, space.inputs, ceil_div(plan.count, 8U));
  hard_cases_ = HardCases(context, cases_.view(), plan.hard_share, plan.hard_lifetime);
  champion_misses_ =
      Buffer<std::uint32_t>(context, std::size_t{space.outputs} * cases_.view().used_words());
  cared_ = Buffer<std::uint32_t>(context, cases_.view().tables);
  errors_ = Buffer<std::uint32_t>(context, candidates.size());
  if (sampled_) return;
  enumerate_cases(context, cases_.view());
  sampler.labeller().label(cases_.view());
  count_cared(context, cases_.view(), cared_.span());
}

void BooleanFitness::evaluate(Population& candidates, Step step) {
  Context& context = candidates.context();
  const auto space = candidates.layout().space.as<Programs>();
  const std::size_t cohort =
      candidates.layout().cohort == 0 ? candidates.size() : candidates.layout().cohort;
  const std::size_t turn = cases_.view().tables * cohort;
  for (std::size_t first = 0; first < candidates.size(); first += turn) {
    const std::size_t count = std::min(turn, candidates.size() - first);
    BooleanCases cases = cases_.view();
    cases.tables = ceil_div(count, cohort);
    const std::span cared = cared_.span();
    if (sampled_) {
      sampler_->draw(cases, step.streams("sample"), first / cohort, &counterexamples_,
                     &hard_cases_);
      count_cared(context, cases, cared);
    }

    const auto genomes = candidates.genomes<const Node>().slice(first, count);
    const std::span errors = errors_.span().first(count);
    evaluator_.evaluate(genomes.flat(), cases,
                        {errors, candidates.misses().slice(first, count).flat()}, cohort);

    const auto fitness = candidates.fitness().slice(first, count);
    const auto sizes = candidates.sizes().subspan(first, count);
    for_each(context, count, [=] BROOD_HD(std::size_t i) {
      fitness[i][0] = accuracy(errors[i], cared[i / cohort]);
      sizes[i] = space.size(genomes[i]);
    });
  }
}

void BooleanFitness::remember_misses(const Population& champion) {
  if (!hard_cases_.enabled()) return;
  evaluator_.evaluate(champion.genomes<Node>()[0], cases_.view(),
                      {errors_.span().first(1), champion_misses_.span()});
  hard_cases_.hold(rows(champion_misses_.span(), cases_.view().used_words()));
}

void BooleanFitness::save(Archive& archive) const {
  counterexamples_.save(archive);
  hard_cases_.save(archive);
}

void BooleanFitness::load(const Archive& archive) {
  counterexamples_.load(archive);
  hard_cases_.load(archive);
}

}  // namespace brood::detail
