#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/evaluators/neural.hpp>
#include <brood/launch.hpp>
#include <brood/population.hpp>

namespace brood::detail {

/// Scores networks on cases, a part of the population at a time so that their outputs stay small.
class CaseScorer {
 public:
  CaseScorer(Context& context, const Networks& space)
      : context_(&context),
        evaluator_(context, space),
        inputs_(space.inputs()),
        outputs_(space.outputs()) {}

  /// Sets each `fitness` to `points.fitness(mean)`, with the mean of `points(case, outputs)` over
  /// the cases. Points are whole numbers, which add up the same in any order.
  template <class Points>
  void score(Rows<const std::uint32_t> genomes, std::span<const float> inputs, Points points,
             Rows<double> fitness) {
    constexpr std::size_t kUsualFloats = std::size_t{32} << 20U;
    const std::size_t cases = inputs.size() / inputs_;
    const std::size_t width = outputs_;
    const std::size_t part =
        std::clamp<std::size_t>(kUsualFloats / (cases * width), 1, genomes.count);
    if (room_.size() < part * cases * width) room_ = Buffer<float>(*context_, part * cases * width);

    for (std::size_t first = 0; first < genomes.count; first += part) {
      const std::size_t count = std::min(part, genomes.count - first);
      const Rows<float> outputs{room_.span().data(), count * cases, width};
      evaluator_.evaluate(genomes.slice(first, count).flat(), inputs, outputs.flat());
      for_each_team(*context_, count, [=] BROOD_HD(Team team, std::size_t i) {
        std::uint64_t sum = 0;
        team.for_each(cases, [&](std::size_t k) { sum += points(k, outputs[i * cases + k]); });
        sum = team.sum(sum);
        if (team.rank() > 0) return;
        fitness[first + i][0] =
            points.fitness(static_cast<double>(sum) / static_cast<double>(cases));
      });
    }
  }

 private:
  Context* context_;
  NetworkEvaluator evaluator_;
  std::size_t inputs_;
  std::size_t outputs_;
  Buffer<float> room_;
};

}  // namespace brood::detail
