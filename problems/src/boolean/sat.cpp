#include "sat.hpp"

#include <algorithm>
#include <cadical.hpp>
#include <cstddef>
#include <initializer_list>

namespace brood::detail {
namespace {

int literal_of(Signal signal) {
  const int variable = static_cast<int>(signal.wire()) + 1;
  return signal.inverted() ? -variable : variable;
}

/// CaDiCaL 3 has another name for it.
template <class Solver>
void declare_variables(Solver& solver, int count) {
  if constexpr (requires { solver.resize(count); }) {
    solver.resize(count);
  } else {
    solver.reserve(count);
  }
}

}  // namespace

ShouldStop after_asking(std::uint64_t times) {
  return [times, asked = std::uint64_t{0}]() mutable { return ++asked > times; };
}

struct Solver::State final : CaDiCaL::Terminator {
  State(const Netlist& asked, ShouldStop should_stop)
      : netlist(&asked), stop(std::move(should_stop)) {}
  bool terminate() override { return says_stop(stop); }

  const Netlist* netlist;
  ShouldStop stop;
  CaDiCaL::Solver solver;
  std::vector<bool> encoded;
  /// Whether a stop cut an encoding short, which leaves every question open.
  bool stopped = false;

  void clause(std::initializer_list<Signal> signals) {
    for (const Signal signal : signals) solver.add(literal_of(signal));
    solver.add(0);
  }

  void encode(Signal signal) {
    encoded.resize(netlist->wires());
    std::vector<std::uint32_t> missing;
    const auto reach = [&](Signal operand) {
      if (!netlist->is_gate(operand.wire()) || encoded[operand.wire()]) return;
      encoded[operand.wire()] = true;
      missing.push_back(operand.wire());
    };
    reach(signal);
    for (std::size_t done = 0; done < missing.size();) {
      const Gate& gate = netlist->gate(missing[done++]);
      reach(gate.a);
      reach(gate.b);
    }
    std::ranges::sort(missing);
    constexpr std::size_t kGatesPerQuestion = 64;
    for (std::size_t i = 0; i < missing.size() && !stopped; ++i) {
      stopped = (i + 1) % kGatesPerQuestion == 0 && terminate();
      encode_gate(Signal::of(missing[i]), netlist->gate(missing[i]));
    }
  }

  void encode_gate(Signal out, const Gate& gate) {
    const auto [a, b, is_xor] = gate;
    if (is_xor) {
      clause({!out, a, b});
      clause({!out, !a, !b});
      clause({out, !a, b});
      clause({out, a, !b});
    } else {
      clause({!out, a});
      clause({!out, b});
      clause({out, !a, !b});
    }
  }
};

Solver::Solver(const Netlist& netlist, ShouldStop stop)
    : state_(std::make_unique<State>(netlist, std::move(stop))) {
  CaDiCaL::Solver& solver = state_->solver;
  solver.set("quiet", 1);
  // Turns off bounded variable addition, whose new variables would clash with ours.
  solver.set("factor", 0);
  declare_variables(solver, literal_of(Netlist::input(netlist.inputs() - 1)));
  solver.connect_terminator(state_.get());
  state_->clause({Netlist::kTrue});
}

Solver::~Solver() = default;

void Solver::require(Signal signal) {
  state_->clause({signal});
  state_->encode(signal);
}

Solver::Outcome Solver::solve(std::span<const Signal> assumptions, int conflicts) {
  constexpr int kSatisfiable = 10;
  for (const Signal signal : assumptions) state_->encode(signal);
  if (state_->stopped) return Outcome::undecided;
  for (const Signal signal : assumptions) state_->solver.assume(literal_of(signal));
  state_->solver.limit("conflicts", conflicts);
  const int status = state_->solver.solve();
  if (status == 0) return Outcome::undecided;
  return status == kSatisfiable ? Outcome::possible : Outcome::impossible;
}

Case Solver::example() const {
  Case values(state_->netlist->inputs());
  for (std::uint32_t input = 0; input < values.size(); ++input)
    values[input] = state_->solver.val(literal_of(Netlist::input(input))) > 0;
  return values;
}

Answer satisfy(const Netlist& netlist, Signal goal, const SolverLimits& effort) {
  if (goal == Netlist::kFalse) return {.decided = true};
  // A copy of the stop would not share what that has counted.
  Solver solver(netlist, [&effort] { return says_stop(effort.stop); });
  solver.require(goal);
  const Solver::Outcome outcome = solver.solve({}, effort.conflicts);
  if (outcome != Solver::Outcome::possible)
    return {.decided = outcome == Solver::Outcome::impossible};
  return {.decided = true, .example = solver.example()};
}

}  // namespace brood::detail
