// Reads a network's description:
//
//   network = chain {"," chain}
//   chain   = layer {("-" | "~") layer ["/" weights]}
//   layer   = (width | name | name "=" width) [":" activation]
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include <brood/detail/network_plan.hpp>
#include <brood/evaluators/neural.hpp>
#include <brood/internal/text.hpp>

#include "graph.hpp"

namespace brood {
namespace {

using detail::LayerGraph;
using detail::quote;

const std::vector<std::string>& activation_names() {
  static const std::vector<std::string> names{"identity",        "step", "sign", "sigmoid",
                                              "bipolar_sigmoid", "tanh", "relu"};
  return names;
}

const std::vector<std::string>& weight_names() {
  static const std::vector<std::string> names{"float", "byte", "bit", "sign"};
  return names;
}

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  LayerGraph read() {
    const Ends first = read_chain();
    while (take(',')) read_chain();
    if (!detail::trim(rest_).empty()) fail("-, ~ or a comma");
    graph_.input = named_.contains("in") ? named_["in"] : first.from;
    graph_.output = named_.contains("out") ? named_["out"] : first.to;
    if (graph_.input == graph_.output) {
      throw InputError("it needs an input and an output layer, as in in-16-out");
    }
    return graph_;
  }

 private:
  struct Ends {
    std::size_t from;
    std::size_t to;
  };

  Ends read_chain() {
    const std::size_t first = read_layer();
    for (std::size_t last = first;;) {
      const bool recurrent = take('~');
      if (!recurrent && !take('-')) return {first, last};
      const std::size_t next = read_layer();
      const auto weights = take('/') ? read_choice(weight_names(), "weights") : 0;
      graph_.links.push_back({last, next, recurrent, static_cast<Weights>(weights)});
      if (graph_.links.size() > Networks::kMaxLinks) too_many("links", Networks::kMaxLinks);
      last = next;
    }
  }

  std::size_t read_layer() {
    const std::string word(read_word("a layer's width or name"));
    const bool named = detail::is_identifier(word);
    const std::size_t index =
        named ? named_.try_emplace(word, graph_.layers.size()).first->second : graph_.layers.size();
    if (index == Networks::kMaxLayers) too_many("layers", Networks::kMaxLayers);
    if (index == graph_.layers.size()) graph_.layers.push_back({word});

    LayerGraph::Layer& layer = graph_.layers[index];
    if (!named || take('=')) {
      const std::uint32_t width = width_of(named ? read_word("a width") : word);
      if (layer.width != 0 && layer.width != width) twice(layer, "widths");
      layer.width = width;
    }
    if (take(':')) {
      const auto activation =
          static_cast<Activation>(read_choice(activation_names(), "activation"));
      if (layer.activation.value_or(activation) != activation) twice(layer, "activations");
      layer.activation = activation;
    }
    return index;
  }

  static std::uint32_t width_of(std::string_view word) {
    const std::uint32_t width = detail::parse_number<std::uint32_t>(word).value_or(0);
    if (width > 0 && width <= Networks::kMaxWidth) return width;
    throw InputError(
        fmt::format("a width must be from 1 to {}, not {}", Networks::kMaxWidth, quote(word)));
  }

  std::size_t read_choice(const std::vector<std::string>& names, const std::string& what) {
    const std::string_view word = read_word("the " + what);
    const auto found = std::ranges::find(names, word);
    if (found != names.end()) return found - names.begin();
    throw InputError(
        fmt::format("the {} must be {}, not {}", what, detail::alternatives(names), quote(word)));
  }

  std::string_view read_word(const std::string& expected) {
    rest_ = detail::trim(rest_);
    const auto* end = std::ranges::find_if(
        rest_, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; });
    const std::string_view word(rest_.begin(), end);
    if (word.empty()) fail(expected);
    rest_.remove_prefix(word.size());
    return word;
  }

  bool take(char mark) {
    rest_ = detail::trim(rest_);
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  [[noreturn]] void fail(const std::string& expected) const {
    throw InputError(
        fmt::format("{} is needed at {}", expected, rest_.empty() ? "the end" : quote(rest_)));
  }
  [[noreturn]] static void too_many(const char* what, std::uint32_t most) {
    throw InputError(fmt::format("it has more than {} {}", most, what));
  }
  [[noreturn]] static void twice(const LayerGraph::Layer& layer, const char* what) {
    throw InputError(fmt::format("the layer {} has two {}", quote(layer.title), what));
  }

  std::string_view rest_;
  LayerGraph graph_;
  std::map<std::string, std::size_t> named_;
};

void fit(LayerGraph::Layer& layer, std::uint32_t width, const char* role) {
  if (width > Networks::kMaxWidth) {
    throw InputError(
        fmt::format("{} {}s are needed, and the limit is {}", width, role, Networks::kMaxWidth));
  }
  if (layer.width == 0) layer.width = width;
  if (width == 0 || layer.width == width) return;
  throw InputError(fmt::format(
      "its {} layer is {} wide, but must be {}; 'in' and 'out' fit any problem, as in in-16-out",
      role, layer.width, width));
}

}  // namespace

Networks parse_network(std::string_view description, std::uint32_t inputs, std::uint32_t outputs) {
  try {
    LayerGraph graph = Reader(description).read();
    fit(graph.layers[graph.input], inputs, "input");
    fit(graph.layers[graph.output], outputs, "output");
    for (const LayerGraph::Layer& layer : graph.layers) {
      if (layer.width > 0) continue;
      throw InputError(
          fmt::format("the layer {} needs a width, as in NAME=16", quote(layer.title)));
    }
    const Networks space = detail::lay_out(graph);
    static_cast<void>(detail::NetworkPlan(space));  // It has limits of its own.
    return space;
  } catch (const InputError& error) {
    throw InputError(fmt::format("in the network {}: {}", quote(description), error.what()));
  }
}

std::string_view to_string(Activation activation) {
  return activation_names().at(static_cast<std::size_t>(activation));
}

std::string_view to_string(Weights weights) {
  return weight_names().at(static_cast<std::size_t>(weights));
}

}  // namespace brood
