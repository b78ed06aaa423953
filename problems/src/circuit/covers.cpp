#include "covers.hpp"

#include <algorithm>
#include <map>

#include <brood/circuits.hpp>

namespace brood::detail {
namespace {

/// Adds cubes that cover `wanted.on` and avoid `wanted.off`, and returns the cases that they cover.
CaseSet add_cubes(const OnOff& wanted, Cubes& cubes, std::size_t max_cubes) {
  CaseSet none(wanted.on.inputs());
  if (wanted.on.empty() || cubes.size() > max_cubes) return none;
  if (wanted.off.empty()) {
    cubes.emplace_back();
    return ~none;
  }
  const auto with_literal = [&](const OnOff& own, const OnOff& other, bool value) {
    const std::size_t first = cubes.size();
    CaseSet covered = add_cubes({own.on & other.off, own.off}, cubes, max_cubes);
    for (Cube& cube : std::span(cubes).subspan(first))
      cube.push_back(Netlist::input(none.inputs() - 1) ^ !value);
    return covered;
  };
  const OnOff low = wanted.half(false);
  const OnOff high = wanted.half(true);
  const CaseSet in_low = with_literal(low, high, false);
  const CaseSet in_high = with_literal(high, low, true);
  const CaseSet in_both =
      add_cubes({(low.on & ~in_low) | (high.on & ~in_high), low.off | high.off}, cubes, max_cubes);
  return CaseSet::joined(in_low | in_both, in_high | in_both);
}

Signal all_of(Netlist& circuit, std::span<const Signal> signals) {
  if (signals.size() <= 1) return signals.empty() ? Netlist::kTrue : signals[0];
  const Signal first = all_of(circuit, signals.first(signals.size() / 2));
  return circuit.both(first, all_of(circuit, signals.subspan(signals.size() / 2)));
}

}  // namespace

std::size_t literals_in(const Cubes& cubes) {
  std::size_t count = 0;
  for (const Cube& cube : cubes) count += cube.size();
  return count;
}

bool passes_the_limit(const Netlist& circuit) {
  return circuit.wires() - 1 - circuit.inputs() > Circuits::kMaxGates;
}

std::optional<SumOfProducts> short_cover(const OnOff& function, std::size_t max_cubes) {
  std::optional<SumOfProducts> best;
  for (const bool inverted : {false, true}) {
    Cubes cubes;
    add_cubes(inverted ? !function : function, cubes, max_cubes);
    if (cubes.size() <= max_cubes && (!best || literals_in(cubes) < literals_in(best->cubes)))
      best = {std::move(cubes), inverted};
  }
  return best;
}

Signal add_balanced(Netlist& circuit, const Cubes& cubes) {
  std::vector<Signal> misses;
  for (const Cube& cube : cubes) {
    if (passes_the_limit(circuit)) return {};
    misses.push_back(!all_of(circuit, cube));
  }
  return !all_of(circuit, misses);
}

Signal add_factored(Netlist& circuit, Cubes cubes) {
  if (std::ranges::any_of(cubes, &Cube::empty)) return Netlist::kTrue;
  std::map<Signal, std::size_t> counts;
  for (const Cube& cube : cubes) {
    for (const Signal literal : cube) ++counts[literal];
  }
  Signal sum = Netlist::kFalse;
  while (!cubes.empty() && !passes_the_limit(circuit)) {
    const auto [divisor, count] =
        *std::ranges::max_element(counts, {}, [](const auto& counted) { return counted.second; });
    if (count == 1) break;
    const auto divided = std::ranges::stable_partition(
        cubes, [divisor](const Cube& cube) { return !std::ranges::binary_search(cube, divisor); });
    Cubes quotient(std::move_iterator(divided.begin()), std::move_iterator(divided.end()));
    cubes.erase(divided.begin(), divided.end());
    // All that the quotient's cubes have in common goes at once, which keeps the recursion shallow.
    std::map<Signal, std::size_t> shared;
    for (const Cube& cube : quotient) {
      for (const Signal literal : cube) ++shared[literal];
    }
    Cube common;
    for (const auto& [literal, times] : shared) {
      counts[literal] -= times;
      if (times == quotient.size()) common.push_back(literal);
    }
    for (Cube& cube : quotient)
      std::erase_if(cube,
                    [&](Signal literal) { return std::ranges::binary_search(common, literal); });
    const Signal rest = add_factored(circuit, std::move(quotient));
    sum = circuit.either(sum, circuit.both(all_of(circuit, common), rest));
  }
  return circuit.either(sum, add_balanced(circuit, cubes));
}

}  // namespace brood::detail
