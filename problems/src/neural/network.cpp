#include "network.hpp"

namespace brood::detail {

StateLayout::StateLayout(const Networks& space) : starts(space.layer_count) {
  for (std::uint32_t layer = 0; layer < space.layer_count; ++layer) {
    const auto recalls = [layer](const Networks::Link& link) {
      return link.recurrent && link.from == layer;
    };
    if (std::ranges::none_of(space.links(), recalls)) continue;
    starts[layer] = size;
    size += space.layers()[layer].width;
  }
}

}  // namespace brood::detail
