#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/netlist.hpp>
#include <brood/programs.hpp>

namespace brood::detail {

/// A circuit of any of the Boolean functions. Its wires are numbered as a Netlist's. Only a result
/// may be constant.
struct GateList {
  struct Gate {
    Node function;
    /// Past the function's arity, false.
    std::array<Signal, 3> operands;
  };

  std::vector<Gate> gates;
  std::vector<Signal> results;
};

/// Expands calls, shares equal gates, and leaves out those that reach no output.
GateList list_gates(const Programs& space, std::span<const Node> genome);
/// Each gate of `circuit`, in its order.
GateList list_gates(const Netlist& circuit);

}  // namespace brood::detail
