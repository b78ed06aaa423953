// Sums of products, and circuits for them.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <brood/netlist.hpp>

#include "case_set.hpp"

namespace brood::detail {

/// Signals of inputs, in rising order.
using Cube = std::vector<Signal>;
using Cubes = std::vector<Cube>;

/// A function as the sum of some cubes, or as its inverse.
struct SumOfProducts {
  Cubes cubes;
  bool inverted = false;
};

std::size_t literals_in(const Cubes& cubes);

/// An irredundant cover of the function or its inverse, whichever is shorter, by Minato and
/// Morreale's method. None if both would have more than `max_cubes`.
std::optional<SumOfProducts> short_cover(const OnOff& function, std::size_t max_cubes);

// Each of these gives up with a signal of no meaning once `circuit` passes Circuits::kMaxGates.

/// Divides by the commonest literal, again and again.
Signal add_factored(Netlist& circuit, Cubes cubes);
/// In two levels of balanced trees, which is shallow.
Signal add_balanced(Netlist& circuit, const Cubes& cubes);

bool passes_the_limit(const Netlist& circuit);

}  // namespace brood::detail
