#include <brood/networks.hpp>

#include <brood/error.hpp>

namespace brood {
namespace {

using detail::require;

void check_matrix(const WeightMatrix& matrix, std::span<const std::uint32_t> genome, float limit) {
  if (matrix.weights == Weights::real) {
    for (const std::uint32_t word : genome.subspan(matrix.start, matrix.words())) {
      require(std::abs(detail::bit_cast<float>(word)) <= limit,
              "a network's weight or threshold is beyond its limit");
    }
    return;
  }
  const std::uint32_t used = matrix.inputs * matrix.bits() % 32;
  for (std::uint32_t neuron = 0; neuron < matrix.neurons && used > 0; ++neuron) {
    require(genome[matrix.word_of(matrix.inputs - 1, neuron)] >> used == 0,
            "a network has bits set past its last input");
  }
}

}  // namespace

bool Networks::recurrent() const { return std::ranges::any_of(links(), &Link::recurrent); }

std::optional<Floats> Networks::alias() const {
  const auto real = [](const Link& link) { return link.matrix.weights == Weights::real; };
  if (!std::ranges::all_of(links(), real)) return std::nullopt;
  return Floats{static_cast<int>(words), -limit, limit};
}

void Networks::check() const {
  require(layer_count >= 2 && layer_count <= kMaxLayers && link_count <= kMaxLinks &&
              output_layer < layer_count,
          "a network needs from 2 to 32 layers, and at most 64 links");
  require(limit > 0 && std::isfinite(limit), "the limit of a network's weights must be above 0");
  const auto fits = [this](const WeightMatrix& matrix, std::uint32_t from, std::uint32_t to) {
    return matrix.inputs == from && matrix.neurons == to && matrix.start + matrix.words() <= words;
  };
  for (const Layer& layer : layers().subspan(1)) {
    require(fits(layer.thresholds, 1, layer.width), "a layer's thresholds do not fit the network");
  }
  for (const Link& link : links()) {
    require(link.from < layer_count && link.to < layer_count && link.to > 0 &&
                (link.recurrent || link.from < link.to) &&
                fits(link.matrix, all_layers[link.from].width, all_layers[link.to].width),
            "a link does not fit the network");
  }
}

void Networks::check(std::span<const Gene> genome) const {
  require(genome.size() == words, "a genome has the wrong size");
  for (const Link& link : links()) check_matrix(link.matrix, genome, limit);
  for (std::uint32_t layer = 1; layer < layer_count; ++layer) {
    check_matrix(all_layers[layer].thresholds, genome, threshold_limit(layer));
  }
}

}  // namespace brood
