#include "policy_evaluation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numbers>
#include <numeric>

namespace brood::detail {

namespace {

// Episodes between two looks at the clock. They start few, for one may take long.
constexpr std::size_t kFirstTrials = 256;
constexpr std::size_t kMaxTrials = 8192;
/// Three standard errors of the difference between two samples.
constexpr double kClearMargin = 3 * std::numbers::sqrt2;

}  // namespace

PolicyEvaluation::PolicyEvaluation(Context& context, const char* noun, std::size_t count,
                                   std::optional<double> threshold)
    : context_(&context),
      noun_(noun),
      count_(count),
      threshold_(threshold),
      returns_(context, std::min(count, kMaxTrials)) {}

PolicyEvaluation::Sample PolicyEvaluation::sample(const Player& player, Step step,
                                                  std::string_view purpose, std::size_t count,
                                                  const ShouldStop& stop,
                                                  const ShouldStop& enough) {
  std::vector<double> returns;
  while (returns.size() < count) {
    if (!returns.empty() && says_stop(stop)) throw Interrupted();
    if (!returns.empty() && says_stop(enough)) break;
    const std::size_t batch = std::clamp(returns.size() / 2, kFirstTrials, kMaxTrials);
    const std::span room = returns_.span().first(std::min(count - returns.size(), batch));
    player(step.streams(fmt::format("{} {}", purpose, returns.size())), rows(room, room.size()));
    std::ranges::copy(download(*context_, room), std::back_inserter(returns));
  }
  const auto size = static_cast<double>(returns.size());
  const double mean = std::accumulate(returns.begin(), returns.end(), 0.0) / size;
  double squares = 0;
  for (const double value : returns) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (size - 1) / size), returns.size()};
}

bool PolicyEvaluation::reaches_threshold(const Sample& trial, double standard_errors) const {
  return threshold_ && std::isfinite(trial.mean) &&
         trial.mean - standard_errors * trial.standard_error >= *threshold_;
}

bool PolicyEvaluation::review(double fitness, const Player& player, Step step,
                              const ShouldStop& stop) {
  // The fitness and a small sample reject most champions cheaply. The margin makes it likely that
  // the final validation passes too.
  return threshold_ && fitness >= *threshold_ &&
         reaches_threshold(sample(player, step, "screening", count_ / 10, stop), 0) &&
         reaches_threshold(sample(player, step, "review", count_, stop), kClearMargin);
}

Verdict PolicyEvaluation::assess(const Player& player, const Assessment& assessment) {
  const Sample trial = sample(player, assessment.step, "validation", count_, assessment.interrupted,
                              assessment.out_of_time);
  const bool whole = trial.count == count_;
  return {
      .fitness = trial.mean,
      .held_out = true,
      .solved = reaches_threshold(trial, whole ? 0 : kClearMargin),
      .evidence = fmt::format(
          "a mean of {:.5g} over {} fresh {}{}, with a standard error of {:.2g}; {}", trial.mean,
          trial.count, noun_, whole ? "" : " before time ran out", trial.standard_error,
          threshold_ ? fmt::format("the threshold is {}", *threshold_) : "there is no threshold"),
      .evaluations = 1};
}

}  // namespace brood::detail
