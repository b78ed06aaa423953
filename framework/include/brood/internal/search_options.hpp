#pragma once

#include <cstdint>
#include <string>

#include <brood/options.hpp>

namespace brood::detail {

/// The options of a search that belong to none of its components.
struct SearchOptions {
  std::uint64_t seed = 1;
  std::string strategy;

  void options(Options& options) {
    options.add("seed", seed, "decides every random choice");
    options.add("strategy", strategy, "how to search");
  }
};

}  // namespace brood::detail
