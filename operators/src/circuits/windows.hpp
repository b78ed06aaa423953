// Parts of a circuit with so few inputs that all their cases can be tried.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/netlist.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

struct Window {
  /// The wires that it reads, and those of its gates that something else reads.
  std::vector<std::uint32_t> leaves;
  std::vector<std::uint32_t> roots;
  /// The roots as functions of the leaves.
  Netlist part{0};
};

/// Puts each gate in one window. A window reads only inputs and the roots of earlier ones, so any
/// parts with the same functions fit together again.
std::vector<Window> cut_windows(const Netlist& circuit, std::uint32_t max_leaves, Rng& rng);

/// `circuit`, made of the parts that its `windows` now have.
Netlist join_windows(const Netlist& circuit, std::span<const Window> windows, bool xors);

}  // namespace brood::detail
