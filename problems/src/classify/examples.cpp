#include "examples.hpp"

#include <algorithm>
#include <cmath>

namespace brood::detail {

std::vector<bool> hold_out(const TableRows& examples, double share, Rng rng) {
  std::vector<std::size_t> classes(examples.view().count);
  for (std::size_t row = 0; row < classes.size(); ++row)
    classes[row] = static_cast<std::size_t>(examples.view()[row].back());
  std::vector<std::uint32_t> left(std::ranges::max(classes) + 1);
  for (const std::size_t label : classes) ++left[label];
  std::vector<std::uint32_t> wanted;
  wanted.reserve(left.size());
  for (const std::uint32_t count : left) {
    wanted.push_back(std::min(static_cast<std::uint32_t>(std::lround(share * count)), count - 1));
  }

  // Selection sampling: each row is held out with the chance wanted / remaining of its class.
  std::vector<bool> held(classes.size());
  for (std::size_t row = 0; const std::size_t label : classes) {
    const bool taken = rng.below(left[label]--) < wanted[label];
    wanted[label] -= taken ? 1 : 0;
    held[row++] = taken;
  }
  return held;
}

}  // namespace brood::detail
