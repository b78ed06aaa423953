#include "examples.hpp"

#include <algorithm>
#include <cmath>

namespace brood::detail {

Examples hold_out(Examples& examples, double share, Rng rng) {
  const std::size_t width = examples.inputs.size() / examples.classes.size();
  std::vector<std::uint32_t> left(std::ranges::max(examples.classes) + 1);
  for (const std::uint32_t label : examples.classes) ++left[label];
  std::vector<std::uint32_t> wanted;
  wanted.reserve(left.size());
  for (const std::uint32_t count : left) {
    wanted.push_back(std::min(static_cast<std::uint32_t>(std::lround(share * count)), count - 1));
  }

  // Selection sampling: each row is held out with the chance wanted / remaining of its class.
  Examples held;
  std::size_t kept = 0;
  for (std::size_t row = 0; row < examples.classes.size(); ++row) {
    const std::uint32_t label = examples.classes[row];
    const std::span inputs = std::span(examples.inputs).subspan(row * width, width);
    if (rng.below(left[label]--) < wanted[label]) {
      --wanted[label];
      held.inputs.insert(held.inputs.end(), inputs.begin(), inputs.end());
      held.classes.push_back(label);
    } else {
      if (kept < row) std::ranges::copy(inputs, &examples.inputs[kept * width]);
      examples.classes[kept++] = label;
    }
  }
  examples.inputs.resize(kept * width);
  examples.classes.resize(kept);
  return held;
}

}  // namespace brood::detail
