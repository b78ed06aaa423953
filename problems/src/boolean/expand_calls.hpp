#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/programs.hpp>

namespace brood::detail {

template <class Wire, class Add>
Wire expand_branch(const Programs& space, std::span<const Node> genome, std::uint32_t branch,
                   std::span<const Wire> arguments, const Add& add) {
  const auto tree = space.tree(genome, branch);
  std::vector<Wire> stack;
  for (std::size_t i = tree.size(); i-- > 0;) {
    const Node node = tree[i];
    std::array<Wire, Programs::kMaxArguments> operands{};
    for (std::uint32_t k = 0; k < node.arity(); ++k) {
      operands.at(k) = stack.back();
      stack.pop_back();
    }
    if (node.is_call()) {
      stack.push_back(expand_branch<Wire>(space, genome, node.index(), operands, add));
    } else {
      stack.push_back(node.is_evolved() ? arguments[node.index()] : add(node, operands));
    }
  }
  return stack.back();
}

/// Builds a program's circuit, with an ADF's gates at each call, and returns its outputs.
/// `add(node, operands)` gives the wire of an input or a gate.
template <class Wire, class Add>
std::vector<Wire> expand_calls(const Programs& space, std::span<const Node> genome,
                               const Add& add) {
  std::vector<Wire> outputs;
  for (std::uint32_t branch = space.adfs; branch < space.branches(); ++branch)
    outputs.push_back(expand_branch<Wire>(space, genome, branch, {}, add));
  return outputs;
}

}  // namespace brood::detail
