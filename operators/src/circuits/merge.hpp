#pragma once

#include <brood/circuits.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

/// A circuit from the gates of two right ones. Wires that are equal on the space's cases become
/// one, as do the outputs, and each is computed the way that looks cheapest.
Netlist merge_circuits(const Circuits& space, const Netlist& mother, const Netlist& father,
                       Rng& rng);

}  // namespace brood::detail
