// A graph for people to read. Each of its gates must lead to an output.
#pragma once

#include <string>

#include <brood/figure.hpp>
#include <brood/netlist.hpp>

#include "boolean/ports.hpp"

namespace brood::detail {

/// A line for each gate and each output.
std::string graph_text(const Netlist& circuit, const Ports& ports);
std::string graph_dot(const Netlist& circuit, const Ports& ports);
/// Of a large circuit, only the gates nearest to the outputs are drawn.
Figure graph_figure(const Netlist& circuit, const Ports& ports, std::string title);

}  // namespace brood::detail
