// What a circuit must compute, in the forms that starts, operators and proofs need.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <brood/evaluators/boolean.hpp>
#include <brood/netlist.hpp>

#include "boolean/ports.hpp"
#include "case_set.hpp"

namespace brood::detail {

struct Specification {
  Ports ports;
  /// The user's, or that of the given circuit if it has few inputs.
  std::optional<Cover> table;
  /// The user's circuit, with its ports in that order.
  std::optional<Netlist> given;
  std::vector<std::string> notes;

  /// Throws InputError if a file is bad, or the two do not have the same ports.
  static Specification read(const std::optional<Source>& table, const std::optional<Source>& start);
};

/// Each output's cases. Empty if there are more than 20 inputs, or too many outputs.
std::vector<OnOff> tabulate(const Cover& table);
std::vector<OnOff> tabulate(const Netlist& circuit);

/// The cases on which some output matters, unless they are more than Circuits::kMaxCases.
std::optional<BooleanTable> cases_that_matter(const Cover& table);

}  // namespace brood::detail
