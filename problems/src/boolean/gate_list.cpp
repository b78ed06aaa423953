#include "gate_list.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include <brood/evaluators/boolean.hpp>

#include "expand_calls.hpp"

namespace brood::detail {
namespace {

/// An ADF need not use its arguments, so the gates that compute them may lead nowhere.
GateList without_unused(const GateList& all, std::uint32_t inputs) {
  const std::uint32_t first = 1 + inputs;
  std::vector<bool> used(first + all.gates.size());
  for (const Signal result : all.results) used[result.wire()] = true;
  for (std::size_t i = all.gates.size(); i-- > 0;) {
    if (!used[first + i]) continue;
    for (const Signal operand : all.gates[i].operands) used[operand.wire()] = true;
  }
  std::vector<Signal> renumbered;
  renumbered.reserve(used.size());
  for (std::uint32_t wire = 0; wire < first; ++wire) renumbered.push_back(Signal::of(wire));
  GateList kept;
  for (std::size_t i = 0; i < all.gates.size(); ++i) {
    renumbered.push_back(Signal::of(first + static_cast<std::uint32_t>(kept.gates.size())));
    if (!used[first + i]) continue;
    for (Signal& operand : kept.gates.emplace_back(all.gates[i]).operands)
      operand = mapped(operand, renumbered);
  }
  for (const Signal result : all.results) kept.results.push_back(mapped(result, renumbered));
  return kept;
}

}  // namespace

GateList list_gates(const Programs& space, std::span<const Node> genome) {
  GateList all;
  std::map<std::pair<std::uint32_t, std::array<Signal, 3>>, Signal> wires;
  all.results =
      expand_calls<Signal>(space, genome, [&](Node node, std::span<const Signal> operands) {
        if (node.arity() == 0) return Netlist::input(node.index());
        GateList::Gate gate{node, {operands[0], operands[1], operands[2]}};
        // Every gate of two operands is symmetric.
        if (node.arity() == 2 && operands[1] < operands[0])
          std::swap(gate.operands[0], gate.operands[1]);
        const auto [found, added] = wires.try_emplace(
            {node.index(), gate.operands},
            Signal::of(1 + space.inputs + static_cast<std::uint32_t>(all.gates.size())));
        if (added) all.gates.push_back(gate);
        return found->second;
      });
  return without_unused(all, space.inputs);
}

GateList list_gates(const Netlist& circuit) {
  GateList all{{}, circuit.outputs};
  for (std::uint32_t wire = 1 + circuit.inputs(); wire < circuit.wires(); ++wire) {
    const auto [a, b, is_xor] = circuit.gate(wire);
    all.gates.push_back({is_xor ? gates::kXor : gates::kAnd, {a, b, {}}});
  }
  return all;
}

}  // namespace brood::detail
