#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/programs.hpp>

namespace brood::detail {

/// A program as a circuit of its own kinds of gate. The first wires are the inputs, and each gate
/// adds one.
struct GateList {
  struct Gate {
    Node function;
    /// Past the function's arity, 0.
    std::array<std::uint32_t, 3> operands;
  };

  std::vector<Gate> gates;
  /// The wire of each output.
  std::vector<std::uint32_t> results;
};

/// Expands calls, shares equal gates, and leaves out those that reach no output.
GateList list_gates(const Programs& space, std::span<const Node> genome);

}  // namespace brood::detail
