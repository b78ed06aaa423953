#pragma once

#include <vector>

#include <brood/programs.hpp>

namespace brood::detail {

/// A program that is proved to compute the same on every input, with the same functions and ADFs
/// and no more nodes. The effort is bounded, so a very large one may keep some dead weight.
std::vector<Node> simplify(const Programs& space, std::vector<Node> genome);

}  // namespace brood::detail
