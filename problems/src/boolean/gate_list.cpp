#include "gate_list.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "expand_calls.hpp"

namespace brood::detail {
namespace {

/// An ADF need not use its arguments, so the gates that compute them may lead nowhere.
GateList without_unused(GateList all, std::uint32_t inputs) {
  std::vector<bool> used(inputs + all.gates.size());
  for (const std::uint32_t wire : all.results) used[wire] = true;
  for (std::size_t i = all.gates.size(); i-- > 0;) {
    if (!used[inputs + i]) continue;
    for (const std::uint32_t wire : all.gates[i].operands) used[wire] = true;
  }
  std::vector<std::uint32_t> renumbered(used.size());
  std::iota(renumbered.begin(), renumbered.end(), 0U);
  GateList kept;
  for (std::size_t i = 0; i < all.gates.size(); ++i) {
    if (!used[inputs + i]) continue;
    renumbered[inputs + i] = inputs + static_cast<std::uint32_t>(kept.gates.size());
    for (std::uint32_t& wire : kept.gates.emplace_back(all.gates[i]).operands)
      wire = renumbered[wire];
  }
  for (const std::uint32_t wire : all.results) kept.results.push_back(renumbered[wire]);
  return kept;
}

}  // namespace

GateList list_gates(const Programs& space, std::span<const Node> genome) {
  GateList all;
  std::map<std::pair<std::uint32_t, std::array<std::uint32_t, 3>>, std::uint32_t> wires;
  all.results = expand_calls<std::uint32_t>(
      space, genome, [&](Node node, std::span<const std::uint32_t> operands) {
        if (node.arity() == 0) return node.index();
        GateList::Gate gate{node, {operands[0], operands[1], operands[2]}};
        // Every gate of two operands is symmetric.
        if (node.arity() == 2 && operands[1] < operands[0])
          std::swap(gate.operands[0], gate.operands[1]);
        const auto [found, added] =
            wires.try_emplace({node.index(), gate.operands},
                              space.inputs + static_cast<std::uint32_t>(all.gates.size()));
        if (added) all.gates.push_back(gate);
        return found->second;
      });
  return without_unused(std::move(all), space.inputs);
}

}  // namespace brood::detail
