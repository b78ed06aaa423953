// Circuits and tables to try the graph genome on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <brood/netlist.hpp>
#include <brood/rng.hpp>

namespace brood::test {

/// About so many gates, most of which the outputs depend on.
Netlist random_circuit(Rng& rng, std::uint32_t inputs, std::uint32_t outputs, std::uint32_t gates,
                       bool xors);
/// Adds two numbers of `bits`, wastefully. Their bits alternate among the inputs, lowest first.
Netlist clumsy_adder(std::uint32_t bits);

/// The outputs on one case, worked out a gate at a time.
std::vector<bool> outputs_on(const Netlist& circuit, const std::vector<bool>& inputs);
/// For each output, its digit on every case from 0 up.
std::vector<std::string> columns_of(const Netlist& circuit);

}  // namespace brood::test
