// Labels runs of consecutive cases on the host. A cube touches only its own cases there, where the
// labeller would test it against all.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/evaluators/boolean.hpp>

#include "truth_table.hpp"

namespace brood::detail {

/// Sets the bits of the cases that `cubes` cover. `bits` are zeros, a power of two of them, for the
/// cases from `first`, which is a multiple of their number.
void expand_cover(const Cover& table, std::span<const std::uint32_t> cubes, std::uint32_t first,
                  std::span<std::uint32_t> bits);

/// The rows of targets and then of cares, in a table like `shape` of the cases from `first`.
std::vector<std::uint32_t> expand_labels(const Cover& table, std::uint32_t first,
                                         const BooleanCases& shape);

/// What that costs for `count` cases on average, in the labeller's tests of a cube.
double expansion_work(const Cover& table, std::uint32_t count);

}  // namespace brood::detail
