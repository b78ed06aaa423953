#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <brood/options.hpp>

namespace brood::detail {

/// One flag tells a problem how many workers to start, and a strategy how many to keep busy.
inline constexpr const char* kWorkersHelp =
    "evaluations at once; 0 for one a thread, with a search that plans for one";

/// The options of a search that belong to none of its components.
struct SearchOptions {
  std::uint64_t seed = 1;
  std::string strategy;
  std::optional<std::uint64_t> max_trials;

  void options(Options& options) {
    options.add("seed", seed, "decides every random choice");
    options.add("strategy", strategy, "how to search; auto chooses for the problem and its limits");
    options.add("max-trials", max_trials, "evaluations to keep in trials.csv, and never repeat");
  }
};

}  // namespace brood::detail
