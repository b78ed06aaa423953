#include <brood/circuits.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace brood {

using detail::require;

void Circuits::check() const {
  require(inputs >= 1 && inputs <= kMaxInputs && outputs >= 1 && outputs <= kMaxOutputs &&
              max_gates <= kMaxGates,
          "circuits have 1 to 4,096 inputs, 1 to 1,024 outputs and up to 1,000,000 gates");
  require(cases.count == 0 ||
              (cases.count == inputs + outputs && cases.width > 0 && cases.width <= kMaxCases / 32),
          "the cases of circuits need a row for each input and output, of up to 65,536 bits");
  for (std::size_t i = 0; i < starts.count; ++i) check(starts[i]);
}

void Circuits::check(std::span<const Gene> genome) const {
  require(genome.size() == genes(), "a circuit's genome has the wrong size");
  const CircuitGenes circuit = view(genome);
  require(circuit.size() <= max_gates, "a circuit has more gates than its space allows");
  for (std::uint32_t i = 0; i < circuit.size(); ++i) {
    const Gate gate = circuit.gate(i);
    require(std::max(gate.a, gate.b).wire() <= inputs + i, "a gate must come after its operands");
    require(xors || !gate.is_xor, "a circuit has an xor gate, and its space has none");
  }
  for (std::uint32_t i = 0; i < outputs; ++i) {
    require(circuit.output(i).wire() <= inputs + circuit.size(),
            "an output is a wire that the circuit does not have");
  }
  const auto rest = genome.subspan(CircuitGenes<Gene>::length(outputs, circuit.size()));
  require(std::ranges::all_of(rest, [](Gene gene) { return gene == 0; }),
          "zeros must follow a circuit's last gate");
}

std::vector<Circuits::Gene> Circuits::encode(const Netlist& circuit) const {
  require(circuit.inputs() == inputs && circuit.outputs.size() == outputs,
          "a circuit and its space differ in their inputs or outputs");
  const Netlist compact = circuit.compacted(xors);
  const std::uint32_t gates = compact.wires() - 1 - inputs;
  if (gates > max_gates)
    throw InputError(
        fmt::format("a circuit has {} gates, and its space allows {}", gates, max_gates));
  std::vector<Gene> genome(genes());
  const CircuitGenes written = view(std::span(genome));
  written.size() = gates;
  for (std::uint32_t i = 0; i < outputs; ++i) written.set_output(i, compact.outputs[i]);
  for (std::uint32_t i = 0; i < gates; ++i) written.set_gate(i, compact.gate(1 + inputs + i));
  return genome;
}

Netlist Circuits::decode(std::span<const Gene> genome) const {
  const CircuitGenes stored = view(genome);
  Netlist circuit(inputs, xors);
  std::vector<Signal> signals;
  for (std::uint32_t wire = 0; wire <= inputs; ++wire) signals.push_back(Signal::of(wire));
  for (std::uint32_t i = 0; i < stored.size(); ++i)
    signals.push_back(circuit.add(stored.gate(i), signals));
  for (std::uint32_t i = 0; i < outputs; ++i)
    circuit.outputs.push_back(mapped(stored.output(i), signals));
  return circuit.size() == circuit.wires() - 1 - inputs ? circuit : circuit.compacted(xors);
}

}  // namespace brood
