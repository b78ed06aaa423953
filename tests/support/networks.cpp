#include "support/networks.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace brood::test {
namespace {

double activated(Activation activation, double x) {
  switch (activation) {
    case Activation::identity:
      return x;
    case Activation::step:
      return x > 0 ? 1 : 0;
    case Activation::sign:
      return x > 0 ? 1 : -1;
    case Activation::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Activation::bipolar_sigmoid:
      return 2 / (1 + std::exp(-x)) - 1;
    case Activation::tanh:
      return std::tanh(x);
    case Activation::relu:
      break;
  }
  return std::max(x, 0.0);
}

void fill(const WeightMatrix& matrix, std::span<std::uint32_t> genome, Rng& rng) {
  const float spread =
      matrix.weights == Weights::real ? 2 / std::sqrt(static_cast<float>(matrix.inputs)) : 4;
  for (std::uint32_t input = 0; input < matrix.inputs; ++input) {
    for (std::uint32_t neuron = 0; neuron < matrix.neurons; ++neuron) {
      matrix.set(genome, input, neuron, rng.uniform(-spread, spread));
    }
  }
}

}  // namespace

Words random_networks(const Networks& space, std::size_t count, std::uint64_t seed) {
  Words words(count * space.genes());
  Rng rng(seed);
  for (std::size_t i = 0; i < count; ++i) {
    const std::span genome = rows(std::span(words), space.genes())[i];
    for (const Networks::Link& link : space.links()) fill(link.matrix, genome, rng);
    for (const Networks::Layer& layer : space.layers()) fill(layer.thresholds, genome, rng);
    space.check(genome);
  }
  return words;
}

std::vector<float> random_inputs(std::size_t count, std::uint64_t seed) {
  Rng rng(seed, 1);
  std::vector<float> inputs(count);
  for (float& input : inputs) input = rng.uniform(-2, 2);
  return inputs;
}

std::string random_description(Rng rng) {
  constexpr std::array kWidths{1, 2, 3, 5, 31, 32, 33, 70};
  const std::uint32_t last = 1 + rng.below(5);
  const auto name = [last](std::uint32_t layer) -> std::string {
    if (layer == 0) return "in";
    return layer == last ? "out" : fmt::format("h{}", layer);
  };
  std::vector<std::string> chains;
  for (std::uint32_t to = 0; to <= last; ++to) {
    // Half of the layers are bits or signs.
    const std::uint32_t activation = rng.chance(0.3) ? 1 + rng.below(2) : rng.below(7);
    const int width = kWidths.at(rng.below(kWidths.size()));
    chains.push_back(
        fmt::format("{}={}:{}", name(to), width, to_string(static_cast<Activation>(activation))));
    for (std::uint32_t from = 0; from <= last && to > 0; ++from) {
      const auto link = [&](char mark) {
        chains.push_back(fmt::format("{}{}{}/{}", name(from), mark, name(to),
                                     to_string(static_cast<Weights>(rng.below(4)))));
      };
      if (from + 1 == to || (from < to && rng.chance(0.3))) link('-');
      if (rng.chance(0.07)) link('~');
    }
  }
  return fmt::format("{}", fmt::join(chains, ","));
}

ReferenceNetwork::ReferenceNetwork(const Networks& space, std::span<const std::uint32_t> genome)
    : space_(&space), genome_(genome) {
  for (const Networks::Layer& layer : space.layers()) {
    values_.emplace_back(layer.width, layer.activation == Activation::sign ? -1 : 0);
  }
}

std::vector<double> ReferenceNetwork::step(std::span<const float> inputs) {
  const auto previous = values_;
  for (std::uint32_t i = 0; i < space_->layer_count; ++i) {
    const Networks::Layer& layer = space_->layers()[i];
    for (std::uint32_t neuron = 0; neuron < layer.width; ++neuron) {
      double sum = i == 0 ? inputs[neuron] : -layer.thresholds.get(genome_, 0, neuron);
      for (const Networks::Link& link : space_->links()) {
        for (std::uint32_t k = 0; link.to == i && k < link.matrix.inputs; ++k) {
          sum += link.matrix.get(genome_, k, neuron) *
                 (link.recurrent ? previous : values_)[link.from][k];
        }
      }
      on_edge_ = on_edge_ || (i > 0 && layer.packed() && std::abs(sum) < 1e-4);
      values_[i][neuron] = activated(layer.activation, sum);
    }
  }
  return values_[space_->output_layer];
}

}  // namespace brood::test
