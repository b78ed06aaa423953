#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/figure.hpp>
#include <brood/programs.hpp>

namespace brood::detail {

/// A program, and what its parts are called. Only `name` need be an identifier.
struct NamedProgram {
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  Programs space;
  std::vector<Node> genome;
};

// The trees, with the ADFs that they call.
std::string to_text(const NamedProgram& program);
std::string to_dot(const NamedProgram& program);
std::vector<Figure> to_figures(const NamedProgram& program);

// The circuit, of the program's own kinds of gate, with calls expanded and equal gates shared.
std::string to_c(const NamedProgram& program);
std::string to_verilog(const NamedProgram& program);
std::string to_blif(const NamedProgram& program);

}  // namespace brood::detail
