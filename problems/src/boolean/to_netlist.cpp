#include "to_netlist.hpp"

#include <brood/evaluators/boolean.hpp>

#include "expand_calls.hpp"

namespace brood::detail {
namespace {

Signal add_function(Netlist& netlist, Node function, std::span<const Signal> operands) {
  const Signal a = operands[0];
  if (function == gates::kNot) return !a;
  const Signal b = operands[1];
  if (function == gates::kAnd) return netlist.both(a, b);
  if (function == gates::kOr) return netlist.either(a, b);
  if (function == gates::kNand) return !netlist.both(a, b);
  if (function == gates::kNor) return !netlist.either(a, b);
  if (function == gates::kXor) return netlist.differ(a, b);
  const Signal then = netlist.both(a, b);
  return netlist.either(then, netlist.both(!a, operands[2]));
}

}  // namespace

std::vector<Signal> add_program(Netlist& netlist, const Programs& space,
                                std::span<const Node> genome) {
  return expand_calls<Signal>(space, genome, [&](Node node, std::span<const Signal> operands) {
    return node.arity() == 0 ? Netlist::input(node.index()) : add_function(netlist, node, operands);
  });
}

Signal add_cube(Netlist& netlist, std::span<const Literal> cube) {
  Signal inside = Netlist::kTrue;
  for (const Literal literal : cube) inside = netlist.both(inside, signal_of(literal));
  return inside;
}

TargetAndCare add_output(Netlist& netlist, const Cover& table, std::uint32_t output,
                         const ShouldStop& stop) {
  const auto add_cover = [&](const std::vector<std::uint32_t>& cubes) {
    Signal covered = Netlist::kFalse;
    for (const std::uint32_t cube : cubes) {
      if (says_stop(stop)) throw Interrupted();
      const Signal inside = add_cube(netlist, table.cube(cube));
      covered = table.exclusive ? netlist.differ(covered, inside) : netlist.either(covered, inside);
    }
    return covered;
  };
  const Cover::Output& covers = table.outputs[output];
  const Signal on = add_cover(covers.on);
  const Signal known = table.lists_off ? netlist.either(on, add_cover(covers.off)) : Netlist::kTrue;
  return {on ^ table.inverted, netlist.both(known, !add_cover(covers.dont_care))};
}

}  // namespace brood::detail
