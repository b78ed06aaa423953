#include "shortlist.hpp"

#include <algorithm>
#include <cmath>

namespace brood::detail {
namespace {

/// Reads formulas whose nodes and constants stand one after another, in prefix order.
struct SavedFormulas {
  Programs space;
  std::span<const Node> nodes;
  std::span<const double> constants;

  Formula next(std::size_t depth = 0) {
    require(!nodes.empty() && depth <= Programs::kMaxDepth, "a saved formula has no end");
    Formula formula{nodes.front()};
    nodes = nodes.subspan(1);
    if (formula.node.is_constant()) {
      require(!constants.empty() && std::isfinite(constants.front()),
              "a saved formula lacks a constant");
      formula.value = constants.front();
      constants = constants.subspan(1);
    } else {
      const bool input =
          formula.node == Node::input(formula.node.index()) && formula.node.index() < space.inputs;
      require(input || space.has(formula.node), "a saved formula has an unknown node");
    }
    while (formula.operands.size() < formula.node.arity())
      formula.operands.push_back(next(depth + 1));
    return formula;
  }
};

/// Version 1 held genomes of this space, whose constants are floats.
std::vector<Formula> from_genomes(std::span<const Node> saved, Programs space) {
  space.max_size = space.max_cost = 1023;
  space.max_depth = Programs::kMaxDepth;
  const Rows<const Node> genomes = rows(saved, space.genes());
  std::vector<Formula> formulas;
  for (std::size_t i = 0; i < genomes.count; ++i) {
    space.check(genomes[i]);
    formulas.push_back(formula_of(space, genomes[i]));
  }
  return formulas;
}

}  // namespace

void Shortlist::save(Archive& archive) const {
  std::vector<Node> nodes;
  std::vector<double> constants;
  for (const Formula& formula : formulas) {
    formula.walk([&nodes](const Formula& part) { nodes.push_back(part.node); });
    std::ranges::copy(formula.constants(), std::back_inserter(constants));
  }
  archive.put("formulas", std::span(nodes));
  archive.put("formulas.constants", std::span(constants));
  archive.put<std::uint64_t>("formulas.chosen", chosen);
  if (linear) archive.put<std::uint64_t>("formulas.linear", *linear);
}

Shortlist Shortlist::load(const Archive& archive, std::uint32_t inputs) {
  const auto nodes = archive.array<Node>("formulas");
  Shortlist list{{}, archive.get<std::uint64_t>("formulas.chosen")};
  if (archive.version() == 1) {
    list.formulas = from_genomes(nodes, real_programs(inputs));
  } else {
    SavedFormulas saved{real_programs(inputs), nodes, archive.array<double>("formulas.constants")};
    while (!saved.nodes.empty()) list.formulas.push_back(saved.next());
  }
  if (archive.has("formulas.linear")) list.linear = archive.get<std::uint64_t>("formulas.linear");
  require(std::max(list.chosen, list.linear.value_or(0)) < list.formulas.size(),
          "the champion lacks its chosen formula");
  return list;
}

}  // namespace brood::detail
