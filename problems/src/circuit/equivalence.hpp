#pragma once

#include <brood/netlist.hpp>

#include "boolean/sat.hpp"
#include "boolean/truth_table.hpp"

namespace brood::detail {

/// Whether CaDiCaL proves that two circuits compute the same. It proves their inner wires equal
/// first, so circuits with much in common are easy. Throws Interrupted on `limits.stop`.
bool proved_equivalent(const Netlist& first, const Netlist& second, const SolverLimits& limits);

/// Looks for a case on which a circuit misses its table, with a solver for each output. If it is
/// `hasty`, it gives up after a few seconds' work, at the same point on every machine.
Answer find_miss(Netlist circuit, const Cover& table, bool hasty, const ShouldStop& stop = {});

}  // namespace brood::detail
