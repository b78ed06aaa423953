#pragma once

#include <optional>

#include <brood/problem.hpp>

#include "cases.hpp"
#include "netlist.hpp"

namespace brood::detail {

struct Effort {
  /// Unlike a time limit, this gives up at the same point on every machine. Negative for none.
  int conflicts = -1;
  ShouldStop stop{};
};

struct Answer {
  /// False if the solver gave up.
  bool decided = false;
  std::optional<Case> example{};
};

/// Looks for a case that makes `goal` true.
Answer satisfy(const Netlist& netlist, Signal goal, const Effort& effort);

}  // namespace brood::detail
