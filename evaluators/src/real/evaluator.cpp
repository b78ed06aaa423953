// Checks the arguments, stages them on the device, and splits them into batches.
#include <fmt/format.h>

#include <algorithm>

#include "scorer.hpp"
#include "staged.hpp"

namespace brood {
namespace {

using detail::require;

Programs checked(const Programs& space) {
  constexpr std::uint32_t kMaxPlaces = 65'535;
  space.check();
  require(space.outputs == 1, "a real-valued program has one output");
  require(space.node_genes() <= kMaxPlaces && detail::real::most_nodes(space) < kMaxPlaces,
          "a real-valued program has, and executes, fewer than 65,000 nodes");
  for (const Node function : std::span(space.functions).first(space.function_count)) {
    require(function.index() < arithmetic::names().size() &&
                function == arithmetic::function(function.index()),
            "a real-valued program's functions are those of brood::arithmetic");
  }
  return space;
}

}  // namespace

struct RealEvaluator::State {
  State(Context& on, const Programs& programs, RealScoring scoring)
      : context(&on), space(checked(programs)), scorer(on, space, scoring) {}

  void check(const RealCases& cases) const {
    require(cases.rows > 0, "a table needs a row");
    if (cases.inputs != space.inputs)
      throw InputError(
          fmt::format("the table has {} inputs, and the programs {}", cases.inputs, space.inputs));
    require(cases.stride % 4 == 0 && reinterpret_cast<std::uintptr_t>(cases.data) % 16 == 0,
            "a table's columns must start on multiples of 16 bytes");
    require(detail::Engine::backend(*context).holds(cases.data),
            "a table must be in the device's memory");
  }

  /// Calls `work(first, count)` for each batch, once it is translated for `row_count` rows.
  template <class Work>
  void in_batches(std::span<const Node> on_device, std::uint32_t row_count, std::size_t results,
                  std::size_t each, Work work) {
    const Rows<const Node> all = rows(on_device, space.genes());
    require(all.flat().size() == on_device.size(),
            "the genomes are not a whole number of programs");
    if (results != all.count * each)
      throw InputError(fmt::format("{} programs need room for {} results, not {}", all.count,
                                   all.count * each, results));
    for (std::size_t first = 0; first < all.count;) {
      const std::size_t count = std::min(scorer.largest_batch(row_count), all.count - first);
      scorer.translate(all.slice(first, count));
      work(first, count);
      first += count;
    }
  }

  Context* context;
  Programs space;
  detail::real::Scorer scorer;
  detail::Staged<const Node> genomes{*context};
  detail::Staged<Node> changing{*context};
  detail::Staged<const std::uint8_t> chosen{*context};
  detail::Staged<RealScore> scores{*context};
  detail::Staged<float> outputs{*context};
  detail::Staged<const Interval<float>> box{*context};
  detail::Staged<RealBounds> bounds{*context};
};

RealEvaluator::RealEvaluator(Context& context, const Programs& space, RealScoring scoring)
    : state_(std::make_unique<State>(context, space, scoring)) {}
RealEvaluator::RealEvaluator(RealEvaluator&& other) noexcept = default;
RealEvaluator& RealEvaluator::operator=(RealEvaluator&& other) noexcept = default;
RealEvaluator::~RealEvaluator() = default;

void RealEvaluator::evaluate(std::span<const Node> genomes, const RealCases& cases,
                             std::span<RealScore> scores) {
  State& state = *state_;
  state.check(cases);
  scores = state.scores.out(scores);
  state.in_batches(state.genomes.in(genomes), cases.rows, scores.size(), 1,
                   [&](std::size_t first, std::size_t count) {
                     state.scorer.score(cases, scores.subspan(first, count));
                   });
  state.scores.finish();
}

void RealEvaluator::fit(std::span<Node> genomes, const RealCases& cases,
                        std::span<RealScore> scores, const RealFitting& fitting) {
  State& state = *state_;
  state.check(cases);
  if (fitting.sample.rows > 0) state.check(fitting.sample);
  require(fitting.chosen.empty() || fitting.chosen.size() == scores.size(),
          "a choice of programs to fit needs a value for each");
  const std::span chosen = state.chosen.in(fitting.chosen);
  const std::span room = state.scores.out(scores);
  scores = fitting.scored ? state.scores.in(scores) : room;
  state.changing.out(genomes);
  genomes = state.changing.in(genomes);
  state.in_batches(genomes, cases.rows, scores.size(), 1,
                   [&](std::size_t first, std::size_t count) {
                     if (!fitting.scored) state.scorer.score(cases, scores.subspan(first, count));
                     if (fitting.steps == 0 || !state.space.has_constants()) return;
                     state.scorer.fit(rows(genomes, state.space.genes()).slice(first, count), cases,
                                      scores.subspan(first, count),
                                      {fitting.steps, fitting.sample,
                                       chosen.empty() ? chosen : chosen.subspan(first, count)});
                   });
  state.changing.finish();
  state.scores.finish();
}

void RealEvaluator::run(std::span<const Node> genomes, const RealCases& cases,
                        std::span<float> outputs) {
  State& state = *state_;
  state.check(cases);
  outputs = state.outputs.out(outputs);
  state.in_batches(state.genomes.in(genomes), cases.rows, outputs.size(), cases.rows,
                   [&](std::size_t first, std::size_t count) {
                     state.scorer.run(cases, rows(outputs, cases.rows).slice(first, count));
                   });
  state.outputs.finish();
}

void RealEvaluator::bound(std::span<const Node> genomes, std::span<const Interval<float>> box,
                          std::span<RealBounds> bounds) {
  State& state = *state_;
  require(box.size() == state.space.inputs, "a box needs an interval for each input");
  box = state.box.in(box);
  bounds = state.bounds.out(bounds);
  state.in_batches(state.genomes.in(genomes), 1, bounds.size(), 1,
                   [&](std::size_t first, std::size_t count) {
                     state.scorer.bound(box, bounds.subspan(first, count));
                   });
  state.bounds.finish();
}

std::uint64_t RealEvaluator::operations() const { return state_->scorer.operations(); }

}  // namespace brood
