#include <brood/internal/formula.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include <brood/evaluators/real_text.hpp>
#include <brood/internal/text.hpp>
#include <brood/options.hpp>

namespace brood {
namespace detail {
namespace {

/// Writes out the subtree at `place`, and moves `place` past it.
Formula subtree_of(const Programs& space, std::span<const Node> genome, const Node*& place,
                   std::span<const Formula> arguments) {
  const Node* own = place++;
  if (own->is_constant())
    return Formula::constant(as_written(space.values(genome, {own, 1})[0].number));
  if (own->is_evolved() && !own->is_call()) return arguments[own->index()];
  Formula formula{*own};
  for (std::uint32_t k = 0; k < own->arity(); ++k)
    formula.operands.push_back(subtree_of(space, genome, place, arguments));
  if (own->is_call()) {
    const Node* body = space.tree(genome, own->index()).data();
    return subtree_of(space, genome, body, formula.operands);
  }
  require(formula.size() <= Formula::kMaxNodes, "the program is too long to write out");
  return formula;
}

void take_constants(Formula& formula, std::span<const double>& values) {
  if (formula.node.is_constant()) {
    formula.value = values.front();
    values = values.subspan(1);
  }
  for (Formula& operand : formula.operands) take_constants(operand, values);
}

std::vector<std::string> input_names(const Programs& space, std::vector<std::string> inputs) {
  if (!inputs.empty() && inputs.size() != space.inputs) {
    throw InputError(
        fmt::format("there are {} names where the program needs {}", inputs.size(), space.inputs));
  }
  while (inputs.size() < space.inputs) inputs.push_back(fmt::format("x{}", inputs.size()));
  return inputs;
}

}  // namespace

Formula Formula::of(Node function, Formula only) {
  Formula formula{function};
  formula.operands.push_back(std::move(only));
  return formula;
}

Formula Formula::of(Node function, Formula left, Formula right) {
  Formula formula = of(function, std::move(left));
  formula.operands.push_back(std::move(right));
  return formula;
}

Formula Formula::power(const Formula& base, int exponent) {
  if (exponent == 1) return base;
  if (exponent % 2 == 0) return of(arithmetic::kSquare, power(base, exponent / 2));
  return of(arithmetic::kMul, power(base, exponent - 1), base);
}

std::size_t Formula::size() const {
  std::size_t nodes = 0;
  walk([&nodes](const Formula& /*part*/) { ++nodes; });
  return nodes;
}

std::size_t Formula::depth() const {
  std::size_t edges = 0;
  for (const Formula& operand : operands) edges = std::max(edges, operand.depth() + 1);
  return edges;
}

std::vector<double> Formula::constants() const {
  std::vector<double> values;
  walk([&values](const Formula& part) {
    if (part.node.is_constant()) values.push_back(part.value);
  });
  return values;
}

Formula Formula::with_constants(std::span<const double> values) const {
  Formula changed = *this;
  take_constants(changed, values);
  return changed;
}

std::vector<std::size_t> Formula::inputs() const {
  std::set<std::size_t> read;
  walk([&read](const Formula& part) {
    if (part.operands.empty() && !part.node.is_constant()) read.insert(part.node.index());
  });
  return {read.begin(), read.end()};
}

Formula formula_of(const Programs& space, std::span<const Node> genome) {
  const Node* root = space.tree(genome, space.adfs).data();
  return subtree_of(space, genome, root, {});
}

std::vector<Node> genome_of(const Programs& space, const Formula& formula) {
  std::vector<std::vector<Node>> trees(space.adfs, {Node::argument(0)});
  std::vector<Node>& nodes = trees.emplace_back();
  std::vector<NodeValue> values;
  formula.walk([&](const Formula& part) {
    if (part.node.arity() > 0 && !space.has(part.node)) {
      throw InputError(fmt::format("a formula needs {}, which is not among the functions",
                                   arithmetic::names().at(part.node.index())));
    }
    if (std::isinf(static_cast<float>(part.value)))
      throw InputError(fmt::format("in a formula, the number {} does not fit a float", part.value));
    nodes.push_back(part.node);
    values.push_back({static_cast<float>(part.value)});
  });
  std::vector<Node> genome = space.genome(trees);
  const std::span room = space.values(std::span(genome), space.tree(std::span(genome), space.adfs));
  for (std::size_t i = 0; i < room.size(); ++i) room[i] = values[i];
  space.check(genome);
  return genome;
}

}  // namespace detail

std::string format_formula(const Programs& space, std::span<const Node> genome,
                           const std::vector<std::string>& inputs) {
  space.check(genome);
  return detail::Notation::plain(detail::input_names(space, inputs))
      .write(detail::formula_of(space, genome));
}

std::vector<Node> parse_formula(const Programs& space, std::string_view text,
                                const std::vector<std::string>& inputs) {
  const auto formulas = detail::read_formulas(text, detail::input_names(space, inputs));
  detail::require(formulas.size() == 1, "one formula is needed");
  return detail::genome_of(space, formulas.front());
}

}  // namespace brood
