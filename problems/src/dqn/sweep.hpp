// How a genome stands for a learner's hyperparameters.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include <brood/detail/dqn.hpp>
#include <brood/math.hpp>
#include <brood/options.hpp>

namespace brood::detail {

/// A gene from 0 to 1 for each hyperparameter, on a logarithmic scale between its two ends.
struct Sweep {
  static constexpr std::size_t kGenes = 9;
  /// The others are formats, and genomes have them only in fixed point.
  static constexpr std::size_t kFloatGenes = 5;
  static constexpr std::size_t kGamma = 1;

  std::array<float, kGenes> low;
  std::array<float, kGenes> high;

  [[nodiscard]] BROOD_HD Hyperparameters decode(std::span<const float> genome) const {
    const auto between = [](float from, float to, float gene) {
      return from * math::exp(gene * math::log(to / from));
    };
    const auto value = [&](std::size_t i) {
      if (low[i] == high[i]) return low[i];
      // A discount is swept by its distance from 1.
      const float found = i == kGamma ? 1 - between(1 - low[i], 1 - high[i], genome[i])
                                      : between(low[i], high[i], genome[i]);
      return std::min(std::max(found, low[i]), high[i]);
    };
    const auto whole = [&](std::size_t i) {
      return static_cast<std::uint32_t>(std::round(value(i)));
    };
    const auto format = [&](std::size_t i) {
      return FixedFormat{static_cast<int>(whole(i)), static_cast<int>(whole(i + 1))};
    };
    return {value(0), value(1), value(2), whole(3), whole(4), format(5), format(7)};
  }
};

class SweepOptions {
 public:
  void options(Options& options);
  /// Unless --sweep is given, `by_default` decides whether the usual ones vary.
  Sweep resolve(const Settings& settings, bool by_default, bool fixed_point);
  /// The genes of the sweep that was resolved.
  [[nodiscard]] std::size_t genes() const { return genes_; }

  /// As the options spell them.
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] std::vector<std::string> texts(const Hyperparameters& values) const;

 private:
  Hyperparameters fixed_{.learning_rate = 1e-3F,
                         .gamma = 0.99F,
                         .epsilon_end = 0.05F,
                         .target_every = 500,
                         .n_step = 3,
                         .value = {8, 8},
                         .weight = {4, 12}};
  std::size_t genes_ = Sweep::kFloatGenes;
  std::vector<std::string> items_;
};

}  // namespace brood::detail
