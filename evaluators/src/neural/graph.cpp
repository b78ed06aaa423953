#include "graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/topological_sort.hpp>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

using Digraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS>;

/// Throws InputError, with `fault`, for a layer that the links do not lead to from `start`.
void require_reach(const LayerGraph& graph, std::size_t start, bool backwards, const char* fault) {
  Digraph links(graph.layers.size());
  for (const LayerGraph::Link& link : graph.links) {
    boost::add_edge(backwards ? link.to : link.from, backwards ? link.from : link.to, links);
  }
  std::vector<boost::default_color_type> colours(graph.layers.size());
  boost::breadth_first_search(links, start, boost::color_map(colours.data()));
  for (std::size_t i = 0; i < colours.size(); ++i) {
    if (colours[i] != boost::white_color) continue;
    throw InputError(fmt::format("the layer {} {}", quote(graph.layers[i].title), fault));
  }
}

/// The input first, and every other layer after those that it reads in the same step.
std::vector<std::size_t> order_of(const LayerGraph& graph) {
  Digraph reads(graph.layers.size());
  for (const LayerGraph::Link& link : graph.links) {
    if (!link.recurrent) boost::add_edge(link.to, link.from, reads);
  }
  std::vector<std::size_t> order;
  std::vector<boost::default_color_type> colours(graph.layers.size());
  try {
    boost::topological_sort(reads, std::back_inserter(order),
                            boost::color_map(colours.data()).root_vertex(graph.input));
  } catch (const boost::not_a_dag&) {
    throw InputError("its links make a loop; write ~ for one of them, to read the previous step");
  }
  return order;
}

void check_links(const LayerGraph& graph) {
  for (auto link = graph.links.begin(); link != graph.links.end(); ++link) {
    if (link->to == graph.input) throw InputError("no link may lead into the input layer");
    const auto same = [&link](const LayerGraph::Link& other) {
      return other.from == link->from && other.to == link->to && other.recurrent == link->recurrent;
    };
    if (std::any_of(graph.links.begin(), link, same)) {
      throw InputError(fmt::format("the link from {} to {} stands twice",
                                   quote(graph.layers[link->from].title),
                                   quote(graph.layers[link->to].title)));
    }
  }
  require_reach(graph, graph.input, false, "gets nothing from the input");
  require_reach(graph, graph.output, true, "gives nothing to the output");
}

}  // namespace

Networks lay_out(const LayerGraph& graph) {
  check_links(graph);
  const std::vector<std::size_t> order = order_of(graph);
  const auto place_of = [&order](std::size_t layer) {
    return static_cast<std::uint8_t>(std::ranges::find(order, layer) - order.begin());
  };

  // A genome follows the text and not that order, so saved ones do not depend on how it is found.
  Networks space;
  std::uint64_t weights = 0;
  const auto append = [&](std::uint32_t inputs, std::uint32_t neurons, Weights type) {
    weights += std::uint64_t{inputs} * neurons;
    if (weights > Networks::kMaxWeights) {
      throw InputError(fmt::format("it has more than {} weights", Networks::kMaxWeights));
    }
    const WeightMatrix matrix{space.words, inputs, neurons, type};
    space.words += static_cast<std::uint32_t>(matrix.words());
    return matrix;
  };
  for (const LayerGraph::Link& link : graph.links) {
    space.all_links.at(space.link_count++) = {
        place_of(link.from), place_of(link.to), link.recurrent,
        append(graph.layers[link.from].width, graph.layers[link.to].width, link.weights)};
  }
  for (std::size_t i = 0; i < graph.layers.size(); ++i) {
    const LayerGraph::Layer& layer = graph.layers[i];
    const bool hidden = i != graph.input && i != graph.output;
    space.all_layers.at(place_of(i)) = {
        layer.width, layer.activation.value_or(hidden ? Activation::tanh : Activation::identity),
        i == graph.input ? WeightMatrix{} : append(1, layer.width, Weights::real)};
  }
  space.layer_count = static_cast<std::uint32_t>(graph.layers.size());
  space.output_layer = place_of(graph.output);
  return space;
}

}  // namespace brood::detail
