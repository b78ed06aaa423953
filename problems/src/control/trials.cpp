#include "trials.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace brood::detail {

Trials::Trials(Context& context, const char* noun, std::size_t count,
               std::optional<double> threshold)
    : context_(&context), noun_(noun), count_(count), threshold_(threshold) {
  constexpr std::size_t kEpisodesBetweenLooks = 8192;
  returns_ = Buffer<double>(context, std::min(count, kEpisodesBetweenLooks));
}

Trials::Sample Trials::sample(const Player& player, Step step, std::string_view purpose,
                              std::size_t count, const ShouldStop& stop) {
  std::vector<double> returns;
  while (returns.size() < count) {
    if (!returns.empty() && stop && stop()) throw Interrupted();
    const std::span room = returns_.span().first(std::min(count - returns.size(), returns_.size()));
    player(step.streams(fmt::format("{} {}", purpose, returns.size())), rows(room, room.size()));
    std::ranges::copy(download(*context_, room), std::back_inserter(returns));
  }
  const auto size = static_cast<double>(count);
  const double mean = std::accumulate(returns.begin(), returns.end(), 0.0) / size;
  double squares = 0;
  for (const double value : returns) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / (size - 1) / size)};
}

bool Trials::review(double fitness, const Player& player, Step step, const ShouldStop& stop) {
  if (!threshold_) return false;
  const double threshold = *threshold_;
  // Two cheap looks turn most champions away.
  if (fitness < threshold ||
      sample(player, step, "screening", count_ / 10, stop).mean < threshold) {
    return false;
  }
  // Three standard errors of the difference from the validation, so that it will pass too.
  const Sample trial = sample(player, step, "review", count_, stop);
  return trial.mean - 3 * std::numbers::sqrt2 * trial.standard_error >= threshold;
}

Verdict Trials::assess(const Player& player, const Assessment& assessment, const ShouldStop& stop) {
  assessment.refuse_data();
  const Sample trial = sample(player, assessment.step, "validation", count_, stop);
  return {
      .fitness = trial.mean,
      .held_out = true,
      .solved = threshold_ && std::isfinite(trial.mean) && trial.mean >= *threshold_,
      .evidence = fmt::format(
          "a mean of {:.5g} over {} fresh {}, with a standard error of {:.2g}; {}", trial.mean,
          count_, noun_, trial.standard_error,
          threshold_ ? fmt::format("the threshold is {}", *threshold_) : "there is no threshold"),
      .evaluations = 1};
}

}  // namespace brood::detail
