#pragma once

#include <brood/netlist.hpp>

#include "boolean/sat.hpp"

namespace brood::detail {

/// Whether CaDiCaL proves that two circuits compute the same. It proves their inner wires equal
/// first, so circuits with much in common are easy. Throws Interrupted on `limits.stop`.
bool proved_equivalent(const Netlist& first, const Netlist& second, const SolverLimits& limits);

}  // namespace brood::detail
