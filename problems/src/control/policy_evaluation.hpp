#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>

#include <brood/problem.hpp>

namespace brood::detail {

/// Judges a champion by its mean return in fresh episodes. It has solved its problem if that mean
/// reaches the threshold.
class PolicyEvaluation {
 public:
  /// Has the champion fill a row of returns on the device, with a stream for each episode.
  using Player = std::function<void(Streams, Rows<double>)>;

  PolicyEvaluation() = default;
  /// `noun` is what the problem calls episodes, and `count` how many validate a champion.
  PolicyEvaluation(Context& context, const char* noun, std::size_t count,
                   std::optional<double> threshold);

  bool review(double fitness, const Player& player, Step step, const ShouldStop& stop);
  Verdict assess(const Player& player, const Assessment& assessment);

 private:
  struct Sample {
    double mean;
    double standard_error;
    std::size_t count;
  };

  [[nodiscard]] bool reaches_threshold(const Sample& trial, double standard_errors) const;
  /// Throws Interrupted on `stop`, and makes do with fewer episodes on `enough`.
  Sample sample(const Player& player, Step step, std::string_view purpose, std::size_t count,
                const ShouldStop& stop, const ShouldStop& enough = {});

  Context* context_ = nullptr;
  const char* noun_ = "";
  std::size_t count_ = 0;
  std::optional<double> threshold_;
  Buffer<double> returns_;
};

/// Sets each fitness to the mean of its row of `returns`.
void average_returns(Context& context, Rows<const double> returns, Rows<double> fitness);

}  // namespace brood::detail
