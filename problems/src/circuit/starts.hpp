// Right circuits to start a search from.
#pragma once

#include <span>
#include <vector>

#include "covers.hpp"
#include "specification.hpp"

namespace brood::detail {

/// The user's circuit, expansions and factored covers, the smallest first. Those far larger are
/// left out, but if depth matters the shallowest stays. Throws InputError if none is within
/// `max_gates`.
std::vector<Netlist> make_starts(const Specification& specification, bool xors, bool depth_matters,
                                 std::uint32_t max_gates);

/// Adds the sum of `cubes`, whose inputs stand for `operands`. A function of two takes one gate.
Signal add_small_cover(Netlist& circuit, const Cubes& cubes, std::span<const Signal> operands);

}  // namespace brood::detail
