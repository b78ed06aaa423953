#include "support/circuits.hpp"

namespace brood::test {

Netlist random_circuit(Rng& rng, std::uint32_t inputs, std::uint32_t outputs, std::uint32_t gates,
                       bool xors) {
  Netlist circuit(inputs, xors);
  circuit.outputs.resize(outputs, Netlist::input(0));
  const auto any = [&] { return Signal::of(1 + rng.below(circuit.wires() - 1)) ^ rng.chance(0.5); };
  for (std::uint32_t i = 0; circuit.wires() <= inputs + gates && i < 4 * gates; ++i) {
    const Signal first = any();
    const Signal term = circuit.both(first, any());
    Signal& output = circuit.outputs[i % outputs];
    output = rng.chance(0.8) ? circuit.differ(output, term) : circuit.both(!output, !term);
  }
  return circuit.compacted(xors);
}

Netlist clumsy_adder(std::uint32_t bits) {
  Netlist circuit(2 * bits, false);
  Signal carry = Netlist::kFalse;
  for (std::uint32_t bit = 0; bit < bits; ++bit) {
    Signal sum = Netlist::kFalse;
    Signal next = Netlist::kFalse;
    for (std::uint32_t values = 1; values < 8; ++values) {
      const Signal pair = circuit.both(Netlist::input(2 * bit) ^ ((values & 1U) == 0),
                                       Netlist::input(2 * bit + 1) ^ ((values & 2U) == 0));
      const Signal minterm = circuit.both(pair, carry ^ ((values & 4U) == 0));
      if (std::popcount(values) % 2 == 1) sum = circuit.either(sum, minterm);
      if (std::popcount(values) >= 2) next = circuit.either(next, minterm);
    }
    circuit.outputs.push_back(sum);
    carry = next;
  }
  circuit.outputs.push_back(carry);
  return circuit.compacted(false);
}

std::vector<bool> outputs_on(const Netlist& circuit, const std::vector<bool>& inputs) {
  std::vector<bool> values{false};
  values.insert(values.end(), inputs.begin(), inputs.end());
  const auto value = [&](Signal signal) { return values[signal.wire()] != signal.inverted(); };
  for (std::uint32_t wire = circuit.inputs() + 1; wire < circuit.wires(); ++wire) {
    const auto [a, b, is_xor] = circuit.gate(wire);
    values.push_back(is_xor ? value(a) != value(b) : value(a) && value(b));
  }
  std::vector<bool> outputs;
  outputs.reserve(circuit.outputs.size());
  for (const Signal output : circuit.outputs) outputs.push_back(value(output));
  return outputs;
}

std::vector<std::string> columns_of(const Netlist& circuit) {
  std::vector<std::string> columns(circuit.outputs.size());
  const std::uint32_t cases = 1U << circuit.inputs();
  for (std::uint32_t first = 0; first < cases; first += 64) {
    std::vector<std::uint64_t> inputs(circuit.inputs());
    for (std::uint32_t bit = 0; bit < 64 * inputs.size(); ++bit)
      inputs[bit / 64] |= std::uint64_t{(first + bit % 64) >> bit / 64 & 1U} << bit % 64;
    const std::vector<std::uint64_t> values = circuit.simulate(inputs);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      for (std::uint32_t bit = 0; bit < std::min(cases, 64U); ++bit)
        columns[i] += (value_of(circuit.outputs[i], values) >> bit & 1U) != 0 ? '1' : '0';
    }
  }
  return columns;
}

}  // namespace brood::test
