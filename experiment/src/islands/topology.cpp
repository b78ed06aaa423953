#include "topology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>
#include <numeric>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood::experiment {
namespace {

/// For each island, those that send to it.
using Graph = std::vector<std::vector<std::size_t>>;

/// Keeps each source once, and in order.
void link(Graph& graph, std::size_t from, std::size_t to) {
  std::vector<std::size_t>& sources = graph[to];
  const auto place = std::ranges::lower_bound(sources, from);
  if (from != to && (place == sources.end() || *place != from)) sources.insert(place, from);
}

/// As near to a square as the number of islands allows.
void add_torus(Graph& graph) {
  const std::size_t islands = graph.size();
  std::size_t rows = 1;
  for (std::size_t side = 2; side * side <= islands; ++side) {
    if (islands % side == 0) rows = side;
  }
  const std::size_t width = islands / rows;
  for (std::size_t own = 0; own < islands; ++own) {
    for (const std::size_t next :
         {own - own % width + (own + 1) % width, (own + width) % islands}) {
      link(graph, own, next);
      link(graph, next, own);
    }
  }
}

void add_links(Graph& graph, std::string_view links) {
  const std::size_t islands = graph.size();
  boost::disjoint_sets_with_storage<> groups(islands);
  for (const std::string_view text : detail::split(links, ",")) {
    const std::size_t sign = std::min(text.find_first_of("->"), text.size() - 1);
    const auto from = detail::parse_number<std::size_t>(detail::trim(text.substr(0, sign)));
    const auto to = detail::parse_number<std::size_t>(detail::trim(text.substr(sign + 1)));
    if (!from || !to || *from == *to || std::max(*from, *to) >= islands) {
      throw InputError(fmt::format(
          "--topology is ring, torus, complete, or links such as 0-1,1>2 between islands from 0 to "
          "{}, not {}",
          islands - 1, detail::quote(text)));
    }
    link(graph, *from, *to);
    if (text[sign] == '-') link(graph, *to, *from);
    groups.union_set(*from, *to);
  }
  for (std::size_t island = 1; island < islands; ++island) {
    if (groups.find_set(island) != groups.find_set(std::size_t{0}))
      throw InputError(fmt::format("--topology does not connect island {} with island 0", island));
  }
}

}  // namespace

std::vector<std::vector<std::size_t>> island_sources(const std::string& name, std::size_t islands) {
  Graph graph(islands);
  if (name == "ring") {
    for (std::size_t own = 0; own < islands; ++own) link(graph, own, (own + 1) % islands);
  } else if (name == "complete") {
    for (std::size_t own = 0; own < islands; ++own) {
      graph[own].resize(islands);
      std::iota(graph[own].begin(), graph[own].end(), 0);
      std::erase(graph[own], own);
    }
  } else if (name == "torus") {
    add_torus(graph);
  } else {
    add_links(graph, name);
  }
  return graph;
}

}  // namespace brood::experiment
