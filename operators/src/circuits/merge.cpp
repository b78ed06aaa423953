#include "merge.hpp"

#include <functional>
#include <optional>
#include <queue>
#include <unordered_map>
#include <utility>

namespace brood::detail {
namespace {

/// For each wire, the first signal that has the same values on all `cases`, going by a hash.
std::vector<Signal> representatives(const Netlist& circuit, Rows<const std::uint32_t> cases) {
  std::vector<std::uint64_t> hashes(circuit.wires());
  std::vector<std::uint64_t> first_values;
  std::vector<std::uint64_t> inputs(circuit.inputs());
  for (std::size_t word = 0; cases.count > 0 && word < cases.width; word += 2) {
    for (std::size_t i = 0; i < inputs.size(); ++i)
      inputs[i] = cases[i][word] | std::uint64_t{cases[i][(word + 1) % cases.width]} << 32U;
    const std::vector<std::uint64_t> values = circuit.simulate(inputs);
    if (word == 0) first_values = values;
    // A wire and its inverse get one hash.
    for (std::size_t wire = 0; wire < values.size(); ++wire)
      hashes[wire] = mix(hashes[wire] + word + 1) ^ values[wire] ^ (0 - (first_values[wire] & 1U));
  }
  std::unordered_map<std::uint64_t, Signal> known;
  std::vector<Signal> found;
  for (std::uint32_t wire = 0; wire < circuit.wires(); ++wire) {
    const bool phase = !first_values.empty() && (first_values[wire] & 1U) != 0;
    const std::uint64_t key = first_values.empty() ? wire : hashes[wire];
    found.push_back(known.try_emplace(key, Signal::of(wire) ^ phase).first->second ^ phase);
  }
  return found;
}

}  // namespace

Netlist merge_circuits(const Circuits& space, const Netlist& mother, const Netlist& father,
                       Rng& rng) {
  Netlist pool(space.inputs, space.xors);
  const std::vector<Signal> hers = pool.add(mother);
  const std::vector<Signal> his = pool.add(father);
  const std::vector<Signal> classes = representatives(pool, space.cases);
  const auto class_of = [&](Signal signal) { return classes[signal.wire()].wire(); };
  std::vector<std::vector<std::uint32_t>> readers(pool.wires());
  for (std::uint32_t wire = space.inputs + 1; wire < pool.wires(); ++wire) {
    readers[class_of(pool.gate(wire).a)].push_back(wire);
    readers[class_of(pool.gate(wire).b)].push_back(wire);
  }

  // A gate's area flow is its own cost and its share of its operands'. A class takes the ready gate
  // with the least, so no cycle can form.
  Netlist child(space.inputs, space.xors);
  std::vector<std::optional<double>> flows(pool.wires());
  std::vector<Signal> made(pool.wires());
  const auto signal_for = [&](Signal signal) { return mapped(mapped(signal, classes), made); };
  using Candidate = std::pair<double, std::uint32_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> ready;
  for (std::uint32_t wire = 0; wire <= space.inputs; ++wire) ready.emplace(0, wire);
  while (!ready.empty()) {
    const auto [flow, wire] = ready.top();
    ready.pop();
    const Signal own = classes[wire];
    if (flows[own.wire()]) continue;
    Signal signal = Signal::of(wire);
    if (pool.is_gate(wire)) {
      const auto [a, b, is_xor] = pool.gate(wire);
      signal = is_xor ? child.differ(signal_for(a), signal_for(b))
                      : child.both(signal_for(a), signal_for(b));
    }
    made[own.wire()] = signal ^ own.inverted();
    flows[own.wire()] =
        flow / static_cast<double>(std::max<std::size_t>(readers[own.wire()].size(), 1));
    for (const std::uint32_t reader : readers[own.wire()]) {
      const std::optional<double>& a = flows[class_of(pool.gate(reader).a)];
      const std::optional<double>& b = flows[class_of(pool.gate(reader).b)];
      if (a && b) ready.emplace(rng.uniform(0.5F, 1.5F) + *a + *b, reader);
    }
  }
  for (std::size_t i = 0; i < hers.size(); ++i)
    child.outputs.push_back(signal_for(rng.chance(0.5) ? hers[i] : his[i]));
  return child;
}

}  // namespace brood::detail
