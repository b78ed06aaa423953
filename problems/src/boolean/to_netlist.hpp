// Programs and tables as gates, which is how the SAT solver takes them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/netlist.hpp>
#include <brood/problem.hpp>
#include <brood/programs.hpp>

#include "truth_table.hpp"

namespace brood::detail {

struct TargetAndCare {
  Signal target;
  Signal care;
};

/// Adds a program with its calls expanded, and returns its outputs.
std::vector<Signal> add_program(Netlist& netlist, const Programs& space,
                                std::span<const Node> genome);
Signal add_cube(Netlist& netlist, std::span<const Literal> cube);
/// Throws Interrupted on `stop`, which it asks at each cube.
TargetAndCare add_output(Netlist& netlist, const Cover& table, std::uint32_t output,
                         const ShouldStop& stop = {});

inline Signal signal_of(Literal literal) {
  return Netlist::input(literal.input) ^ (literal.value == 0);
}

}  // namespace brood::detail
