#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include <brood/netlist.hpp>
#include <brood/problem.hpp>

#include "cases.hpp"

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

  [[nodiscard]] bool impossible() const { return decided && !example; }
};

/// CaDiCaL, for questions about a netlist that may grow between them.
class Solver {
 public:
  enum class Outcome : std::uint8_t { undecided, possible, impossible };

  /// `netlist` must outlive it. It asks `stop` every few steps, of the encoding too.
  explicit Solver(const Netlist& netlist, ShouldStop stop = {});
  Solver(const Solver&) = delete;
  Solver& operator=(const Solver&) = delete;
  ~Solver();

  /// From now on `signal` is true.
  void require(Signal signal);
  /// Whether some case makes all `assumptions` true. Negative `conflicts` are no limit.
  Outcome solve(std::span<const Signal> assumptions, int conflicts);
  /// That case, after Outcome::possible.
  [[nodiscard]] Case example() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Looks for a case that makes `goal` true.
Answer satisfy(const Netlist& netlist, Signal goal, const SolverLimits& effort);

}  // namespace brood::detail
