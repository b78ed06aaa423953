#include "sat.hpp"

#include <cadical.hpp>
#include <cstddef>
#include <initializer_list>

namespace brood::detail {
namespace {

class StopTerminator final : public CaDiCaL::Terminator {
 public:
  explicit StopTerminator(const ShouldStop& stop) : stop_(&stop) {}
  bool terminate() override { return *stop_ && (*stop_)(); }

 private:
  const ShouldStop* stop_;
};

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

Answer satisfy(const Netlist& netlist, Signal goal, const SolverLimits& effort) {
  if (goal == Netlist::kFalse) return {.decided = true};
  StopTerminator watch(effort.stop);
  CaDiCaL::Solver solver;
  solver.set("quiet", 1);
  // Turns off bounded variable addition, whose new variables would clash with ours.
  solver.set("factor", 0);
  declare_variables(solver, literal_of(Netlist::input(netlist.inputs() - 1)));
  const auto clause = [&solver](std::initializer_list<Signal> signals) {
    for (const Signal signal : signals) solver.add(literal_of(signal));
    solver.add(0);
  };

  clause({Netlist::kTrue});
  clause({goal});
  constexpr std::size_t kGatesPerQuestion = 64;
  std::size_t encoded = 0;
  for (const std::uint32_t wire : netlist.cone({&goal, 1})) {
    if (++encoded % kGatesPerQuestion == 0 && watch.terminate()) return {};
    const Signal out{2 * wire};
    const auto [a, b, is_xor] = netlist.gate(wire);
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

  constexpr int kSatisfiable = 10;
  solver.connect_terminator(&watch);
  solver.limit("conflicts", effort.conflicts);
  const int status = solver.solve();
  if (status != kSatisfiable) return {.decided = status != 0};
  Case example(netlist.inputs());
  for (std::uint32_t input = 0; input < netlist.inputs(); ++input) {
    example[input] = solver.val(literal_of(Netlist::input(input))) > 0;
  }
  return {.decided = true, .example = std::move(example)};
}

}  // namespace brood::detail
