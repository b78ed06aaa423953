// A table's rows as a classifier learns from them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/rng.hpp>

namespace brood::detail {

/// A row of `inputs` and a class for each example.
struct Examples {
  std::vector<double> inputs;
  std::vector<std::uint32_t> classes;
};

/// Moves about `share` of each class out of `examples`, but never all of one.
Examples hold_out(Examples& examples, double share, Rng rng);

}  // namespace brood::detail
