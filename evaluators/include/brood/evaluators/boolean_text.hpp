// Boolean programs as text, which is also what `brood export --format text` writes:
//
//   ADF0(ARG0, ARG1) = nand(ARG0, or(ARG1, ARG0))
//   y0 = and(x0, ADF0(x1, x2))
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/evaluators/boolean.hpp>

namespace brood {

/// Where a list is empty, inputs are x0, x1, ... and outputs y0, y1, ... A name that is not a plain
/// word is written in double quotes, with a backslash before any quote or backslash.
struct ProgramNames {
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
};

/// A line for each ADF that is called, then for each output.
std::string format_program(const Programs& space, std::span<const Node> genome,
                           const ProgramNames& names = {});

/// The reverse. Outputs come in order and need no "NAME =". Throws InputError, with the line and
/// column, unless `text` is a program of `space`.
std::vector<Node> parse_program(const Programs& space, std::string_view text,
                                const ProgramNames& names = {});

}  // namespace brood
