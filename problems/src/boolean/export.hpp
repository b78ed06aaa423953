#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/figure.hpp>
#include <brood/programs.hpp>

#include "gate_list.hpp"

namespace brood::detail {

/// A circuit, and what its parts are called. Only `name` need be an identifier.
struct NamedGates {
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  GateList list;
};

/// The same of a program.
struct NamedProgram {
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Programs space;
  std::vector<Node> genome;

  /// Of its own kinds, with calls expanded and equal gates shared.
  [[nodiscard]] NamedGates gates() const {
    return {name, inputs, outputs, list_gates(space, genome)};
  }
};

// The trees, with the ADFs that they call.
std::string to_text(const NamedProgram& program);
std::string to_dot(const NamedProgram& program);
std::vector<Figure> to_figures(const NamedProgram& program);

std::string to_c(const NamedGates& named);
std::string to_verilog(const NamedGates& named);
std::string to_blif(const NamedGates& named);
/// Binary AIGER, in which an xor takes three gates.
std::string to_aiger(const Netlist& circuit, std::span<const std::string> inputs,
                     std::span<const std::string> outputs, std::string_view comment = {});

/// Gives a name that stands twice a suffix.
class UniqueNames {
 public:
  std::string claim(const std::string& wanted);

 private:
  std::set<std::string> taken_;
};

}  // namespace brood::detail
