#include <brood/detail/q_networks.hpp>
#include <brood/error.hpp>

namespace brood::detail {

QShape QShape::of(const Networks& space, int batch) {
  constexpr std::uint32_t kMaxGenes = 1U << 24U;
  require(space.link_count <= kMaxLayers, "a Q-network has at most 5 hidden layers");
  require(space.words <= kMaxGenes, "a Q-network has at most 16,777,216 weights");
  require(space.layers().front().activation == Activation::identity,
          "a Q-network's inputs have no activation");
  QShape shape{.count = static_cast<int>(space.link_count), .batch = batch};
  for (const Networks::Link& link : space.links()) {
    require(!link.recurrent && link.to == link.from + 1 && space.link_count == space.output_layer &&
                space.link_count + 1 == space.layer_count,
            "a Q-network is one chain of layers, with no ~");
    require(link.matrix.weights == Weights::real, "a Q-network has float weights");
    const Networks::Layer& layer = space.layers()[link.to];
    require(link.to == space.output_layer
                ? layer.activation == Activation::identity
                : layer.activation == Activation::relu || layer.activation == Activation::tanh,
            "a Q-network's hidden layers are relu or tanh, and its outputs have no activation");
    shape.layers.at(link.from) = {
        static_cast<int>(link.matrix.inputs), static_cast<int>(layer.width), layer.activation,
        static_cast<int>(link.matrix.start), static_cast<int>(layer.thresholds.start)};
  }
  return shape;
}

}  // namespace brood::detail
