#pragma once

#include <cstdint>
#include <optional>

#include <brood/problem.hpp>

#include "cases.hpp"
#include "netlist.hpp"

namespace brood::detail {

struct SolverLimits {
  /// Unlike a time limit, this gives up at the same point on every machine. Negative for none.
  int conflicts = -1;
  /// It is asked every few steps, of the encoding too.
  ShouldStop stop{};
};

/// Bounds work without a clock, so that the outcome is the same on every machine.
ShouldStop after_asking(std::uint64_t times);

struct Answer {
  /// False if the solver gave up.
  bool decided = false;
  std::optional<Case> example{};
};

/// Looks for a case that makes `goal` true.
Answer satisfy(const Netlist& netlist, Signal goal, const SolverLimits& effort);

}  // namespace brood::detail
