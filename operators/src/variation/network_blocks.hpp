// A network's genome as its operators see it: one matrix after another.
#pragma once

#include <algorithm>
#include <cstdint>

#include <brood/networks.hpp>
#include <brood/team.hpp>

namespace brood::detail {

/// A link's weights, or a layer's thresholds.
struct NetworkBlock {
  WeightMatrix matrix;
  std::uint32_t from;
  std::uint32_t to;
  bool thresholds;
  /// How many weights and thresholds the earlier blocks have.
  std::uint32_t before;

  [[nodiscard]] constexpr std::uint32_t size() const { return matrix.inputs * matrix.neurons; }
};

template <class Visit>
BROOD_HD void for_each_block(const Networks& space, Visit visit) {
  std::uint32_t before = 0;
  for (std::uint32_t i = 0; i < space.link_count + space.layer_count - 1; ++i) {
    NetworkBlock block{};
    if (i < space.link_count) {
      const Networks::Link& link = space.all_links[i];
      block = {link.matrix, link.from, link.to, false, before};
    } else {
      const std::uint32_t layer = i - space.link_count + 1;
      block = {space.all_layers[layer].thresholds, layer, layer, true, before};
    }
    visit(block);
    before += block.size();
  }
}

/// Thresholds included.
BROOD_HD inline std::uint32_t count_weights(const Networks& space) {
  std::uint32_t count = 0;
  for_each_block(space, [&count](const NetworkBlock& block) { count += block.size(); });
  return count;
}

/// The weights in one word: those to `neuron` from the inputs in [first, end).
struct WeightWord {
  std::uint32_t index;
  std::uint32_t neuron;
  std::uint32_t first;
  std::uint32_t end;
};

/// Shares out the words of `matrix`, so that no two members write to the same.
template <class Visit>
BROOD_HD void for_each_word(Team team, const WeightMatrix& matrix, Visit visit) {
  team.for_each(matrix.words(), [&](std::size_t place) {
    const auto i = static_cast<std::uint32_t>(place);
    const std::uint32_t first = i / matrix.neurons * matrix.per_word();
    visit(WeightWord{matrix.start + i, i % matrix.neurons, first,
                     std::min(first + matrix.per_word(), matrix.inputs)});
  });
}

}  // namespace brood::detail
