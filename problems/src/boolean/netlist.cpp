#include "netlist.hpp"

#include <algorithm>

#include <brood/evaluators/boolean.hpp>

#include "expand_calls.hpp"

namespace brood::detail {

Signal Netlist::add_gate(Gate gate) {
  if (gate.b < gate.a) std::swap(gate.a, gate.b);
  const std::uint64_t key = std::uint64_t{gate.a.code} << 33U | std::uint64_t{gate.b.code} << 1U |
                            (gate.is_xor ? 1U : 0U);
  const Signal fresh{2 * (inputs_ + 1 + static_cast<std::uint32_t>(gates_.size()))};
  const auto [found, added] = known_.try_emplace(key, fresh);
  if (added) gates_.push_back(gate);
  return found->second;
}

Signal Netlist::both(Signal a, Signal b) {
  if (a == kFalse || b == kFalse || a == !b) return kFalse;
  if (a == kTrue || a == b) return b;
  if (b == kTrue) return a;
  return add_gate({a, b, false});
}

Signal Netlist::differ(Signal a, Signal b) {
  if (a.inverted()) return !differ(!a, b);
  if (b.inverted()) return !differ(a, !b);
  if (a == b) return kFalse;
  if (a == kFalse || b == kFalse) return std::max(a, b);
  return add_gate({a, b, true});
}

std::vector<std::uint32_t> Netlist::cone(std::span<const Signal> signals) const {
  std::vector<bool> needed(inputs_ + 1 + gates_.size());
  for (const Signal signal : signals) needed[signal.wire()] = true;
  std::vector<std::uint32_t> wires;
  for (auto wire = static_cast<std::uint32_t>(needed.size() - 1); is_gate(wire); --wire) {
    if (!needed[wire]) continue;
    needed[gate(wire).a.wire()] = true;
    needed[gate(wire).b.wire()] = true;
    wires.push_back(wire);
  }
  std::ranges::reverse(wires);
  return wires;
}

Signal Netlist::add_function(Node function, std::span<const Signal> operands) {
  const Signal a = operands[0];
  if (function == gates::kNot) return !a;
  const Signal b = operands[1];
  if (function == gates::kAnd) return both(a, b);
  if (function == gates::kOr) return either(a, b);
  if (function == gates::kNand) return !both(a, b);
  if (function == gates::kNor) return !either(a, b);
  if (function == gates::kXor) return differ(a, b);
  const Signal then = both(a, b);
  return either(then, both(!a, operands[2]));
}

std::vector<Signal> Netlist::add_program(const Programs& space, std::span<const Node> genome) {
  return expand_calls<Signal>(space, genome, [this](Node node, std::span<const Signal> operands) {
    return node.arity() == 0 ? input(node.index()) : add_function(node, operands);
  });
}

Signal Netlist::add_cube(std::span<const Literal> cube) {
  Signal inside = kTrue;
  for (const Literal literal : cube) {
    inside = both(inside, literal.value != 0 ? input(literal.input) : !input(literal.input));
  }
  return inside;
}

Netlist::TargetAndCare Netlist::add_output(const Cover& table, std::uint32_t output,
                                           const ShouldStop& stop) {
  const auto add_cover = [&](const std::vector<std::uint32_t>& cubes) {
    Signal covered = kFalse;
    for (const std::uint32_t cube : cubes) {
      if (stop && stop()) throw Interrupted();
      const Signal inside = add_cube(table.cube(cube));
      covered = table.exclusive ? differ(covered, inside) : either(covered, inside);
    }
    return covered;
  };
  const Cover::Output& covers = table.outputs[output];
  const Signal on = add_cover(covers.on);
  const Signal known = table.lists_off ? either(on, add_cover(covers.off)) : kTrue;
  return {table.inverted ? !on : on, both(known, !add_cover(covers.dont_care))};
}

}  // namespace brood::detail
