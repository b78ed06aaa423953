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
      plan_(plan),
      evaluator_(candidates.context(), candidates.layout().space.as<Programs>(),
                 candidates.size()) {
  Context& context = candidates.context();
  const auto& space = candidates.layout().space.as<Programs>();
  // Cohorts and each program's misses have room for one size of sample.
  if (candidates.layout().cohort > 0 || candidates.misses().width > 0) plan_.most = plan.count;
  room_ = CaseTables(context, space.inputs, space.outputs, plan_.most,
                     tables_for(candidates, plan_.most));
  cases_ = room_.view();
  cases_.count = plan.count;
  counterexamples_ = Counterexamples(context, space.inputs, ceil_div(plan.count, 8U));
  hard_cases_ = HardCases(context, cases_, plan.hard_share, plan.hard_lifetime);
  champion_misses_ =
      Buffer<std::uint32_t>(context, std::size_t{space.outputs} * room_.view().used_words());
  cared_ = Buffer<std::uint32_t>(context, cases_.tables);
  errors_ = Buffer<std::uint32_t>(context, candidates.size());
  resize_sample();
  if (plan.sampled) return;
  enumerate_cases(context, cases_);
  sampler.labeller().label(cases_);
  count_cared(context, cases_, cared_.span());
}

void BooleanFitness::evaluate(Population& candidates, Step step) {
  Context& context = candidates.context();
  const auto space = candidates.layout().space.as<Programs>();
  const std::size_t cohort =
      candidates.layout().cohort == 0 ? candidates.size() : candidates.layout().cohort;
  const std::size_t turn = cases_.tables * cohort;
  for (std::size_t first = 0; first < candidates.size(); first += turn) {
    const std::size_t count = std::min(turn, candidates.size() - first);
    BooleanCases cases = cases_;
    cases.tables = ceil_div(count, cohort);
    const std::span cared = cared_.span();
    if (plan_.sampled) {
      sampler_->draw(cases, step.streams("sample"), first / cohort, &counterexamples_,
                     plan_.holds_hard_cases(standing_) ? &hard_cases_ : nullptr);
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

void BooleanFitness::follow(const Population& champion, double accuracy) {
  if (hard_cases_.enabled() && plan_.holds_hard_cases(standing_)) {
    const auto misses =
        champion_misses_.span().first(std::size_t{cases_.outputs} * cases_.used_words());
    evaluator_.evaluate(champion.genomes<Node>()[0], cases_, {errors_.span().first(1), misses});
    hard_cases_.hold(rows(misses, cases_.used_words()));
  }
  standing_ = plan_.after(standing_, accuracy);
  resize_sample();
}

void BooleanFitness::resize_sample() {
  const std::uint32_t count = plan_.count_at(standing_);
  if (count == cases_.count) return;
  earlier_operations_ = gp_operations();
  earlier_nodes_ = evaluator_.executed_nodes();
  cases_.count = count;
  // Its rows move, and their padding must be 0.
  room_.clear();
}

void BooleanFitness::save(Archive& archive) const {
  archive.put("sample.reached", standing_.reached);
  archive.put("sample.mark", standing_.mark);
  archive.put("sample.idle", standing_.idle);
  counterexamples_.save(archive);
  hard_cases_.save(archive);
}

void BooleanFitness::load(const Archive& archive) {
  // Older files lack these, and their configs fix the sample.
  if (archive.has("sample.reached")) {
    standing_ = {archive.get<double>("sample.reached"), archive.get<double>("sample.mark"),
                 archive.get<std::uint64_t>("sample.idle")};
    require(standing_.reached >= 0 && standing_.reached <= 1, "the checkpoint is damaged");
  }
  resize_sample();
  counterexamples_.load(archive);
  hard_cases_.load(archive);
}

}  // namespace brood::detail
