#include <fmt/format.h>

#include <brood/evaluators/neural.hpp>

#include "network.hpp"

namespace brood::detail {

std::string network_as_dot(const Network& model) {
  const Networks& space = model.space;
  std::string text = "digraph network {\n  rankdir=LR;\n  node [shape=box];\n";
  for (std::uint32_t i = 0; i < space.layer_count; ++i) {
    const Networks::Layer& layer = space.layers()[i];
    const char* role = i == space.output_layer ? "output\\n" : "";
    text += fmt::format("  layer{} [label=\"{}{} {}\"];\n", i, i == 0 ? "input\\n" : role,
                        layer.width, to_string(layer.activation));
  }
  for (const Networks::Link& link : space.links()) {
    text += fmt::format("  layer{} -> layer{} [label=\"{}{}];\n", link.from, link.to,
                        to_string(link.matrix.weights),
                        link.recurrent ? ", previous step\", style=dashed" : "\"");
  }
  return text + "}\n";
}

}  // namespace brood::detail
