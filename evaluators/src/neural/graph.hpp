#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <brood/networks.hpp>

namespace brood::detail {

/// Layers and links in the order in which the user wrote them.
struct LayerGraph {
  struct Layer {
    /// Its name or, if it has none, its text.
    std::string title;
    /// 0 while it is not known.
    std::uint32_t width = 0;
    std::optional<Activation> activation{};
  };
  struct Link {
    std::size_t from;
    std::size_t to;
    bool recurrent;
    Weights weights;
  };

  std::vector<Layer> layers;
  std::vector<Link> links;
  std::size_t input = 0;
  std::size_t output = 0;
};

/// Orders the layers and places their weights. Throws InputError if they make no network.
Networks lay_out(const LayerGraph& graph);

}  // namespace brood::detail
