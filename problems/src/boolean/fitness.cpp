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
                               std::uint32_t cases, bool sampled)
    : sampler_(&sampler),
      sampled_(sampled),
      evaluator_(candidates.context(), candidates.layout().space.as<Programs>(),
                 candidates.size()) {
  Context& context = candidates.context();
  const auto& space = candidates.layout().space.as<Programs>();
  cases_ = CaseTables(context, space.inputs, space.outputs, cases, tables_for(candidates, cases));
  cared_ = Buffer<std::uint32_t>(context, cases_.view().tables);
  errors_ = Buffer<std::uint32_t>(context, candidates.size());
  if (sampled) return;
  enumerate_cases(context, cases_.view());
  sampler.labeller().label(cases_.view());
  count_cared(context, cases_.view(), cared_.span());
}

void BooleanFitness::evaluate(Population& candidates, Step step,
                              const Counterexamples& counterexamples) {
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
      sampler_->draw(cases, step.streams("sample"), first / cohort, &counterexamples);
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

}  // namespace brood::detail
