#pragma once

#include <span>

#include <brood/evaluators/real.hpp>
#include <brood/population.hpp>

namespace brood::detail {

/// Makes lexicase selection La Cava's static epsilon-lexicase. A program misses a row if its error
/// there passes the least by more than the errors' median absolute deviation.
class EpsilonLexicase {
 public:
  static constexpr std::uint32_t kRows = RealCases::kTile;

  explicit EpsilonLexicase(const Population& candidates);

  /// `cases` starts on the kRows rows to use.
  void mark(Population& candidates, RealEvaluator& evaluator, const RealCases& cases,
            std::span<const RealScore> scores);

 private:
  Buffer<float> errors_;
  Buffer<float> limits_;
};

}  // namespace brood::detail
