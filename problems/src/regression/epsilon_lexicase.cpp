#include "epsilon_lexicase.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <brood/launch.hpp>

namespace brood::detail {
namespace {

/// The deviation is that of this many programs, evenly spaced.
constexpr std::size_t kPolled = 63;
constexpr float kWorst = std::numeric_limits<float>::max();

BROOD_HD float median_of(std::span<float> values) {
  for (std::size_t i = 1; i < values.size(); ++i) {
    for (std::size_t k = i; k > 0 && values[k] < values[k - 1]; --k)
      std::swap(values[k], values[k - 1]);
  }
  return values[(values.size() - 1) / 2];
}

BROOD_HD float limit_on(Rows<const float> errors, std::size_t row) {
  float least = kWorst;
  for (std::size_t i = 0; i < errors.count; ++i) least = std::min(least, errors[i][row]);
  std::array<float, kPolled> room;
  const std::span polled(room.data(), std::min(+kPolled, errors.count));
  for (std::size_t k = 0; k < polled.size(); ++k)
    polled[k] = errors[k * errors.count / polled.size()][row];
  const float median = median_of(polled);
  for (float& error : polled) error = std::fabs(error - median);
  return least + median_of(polled);
}

}  // namespace

EpsilonLexicase::EpsilonLexicase(const Population& candidates)
    : errors_(candidates.context(), candidates.size() * kRows),
      limits_(candidates.context(), kRows) {}

void EpsilonLexicase::mark(Population& candidates, RealEvaluator& evaluator, const RealCases& cases,
                           std::span<const RealScore> scores) {
  Context& context = candidates.context();
  const Rows<float> errors = rows(errors_.span(), kRows).slice(0, candidates.size());
  evaluator.run(candidates.genomes<Node>().flat(), cases.slice(0, kRows), errors.flat());
  const float* targets = cases.column(cases.inputs);
  for_each(context, errors.flat().size(), [=] BROOD_HD(std::size_t i) {
    const RealScore& score = scores[i / kRows];
    float& error = errors.data[i];
    error = std::fabs(score.offset + score.slope * error - targets[i % kRows]);
    if (!(error < kWorst) || std::isnan(score.loss)) error = kWorst;
  });

  const std::span limits = limits_.span();
  for_each(context, kRows, [=] BROOD_HD(std::size_t row) { limits[row] = limit_on(errors, row); });
  const std::span words = candidates.misses().flat();
  for_each(context, words.size(), [=] BROOD_HD(std::size_t word) {
    std::uint32_t missed = 0;
    for (std::uint32_t bit = 0; bit < 32; ++bit) {
      const std::size_t i = word * 32 + bit;
      missed |= (errors.data[i] > limits[i % kRows] ? 1U : 0U) << bit;
    }
    words[word] = missed;
  });
}

}  // namespace brood::detail
