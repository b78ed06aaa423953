#include <brood/netlist.hpp>

#include <algorithm>

#include <brood/error.hpp>

namespace brood {

Signal Netlist::find_or_add(Gate gate) {
  if (gate.b < gate.a) std::swap(gate.a, gate.b);
  detail::require(gate.b.wire() < wires(), "a gate reads a wire that the netlist does not have");
  const std::uint64_t key = std::uint64_t{gate.a.code} << 33U | std::uint64_t{gate.b.code} << 1U |
                            (gate.is_xor ? 1U : 0U);
  const auto [found, added] = known_.try_emplace(key, Signal::of(wires()));
  if (added) gates_.push_back(gate);
  return found->second;
}

Signal Netlist::both(Signal a, Signal b) {
  if (a == kFalse || b == kFalse || a == !b) return kFalse;
  if (a == kTrue || a == b) return b;
  if (b == kTrue) return a;
  return find_or_add({a, b, false});
}

Signal Netlist::differ(Signal a, Signal b) {
  if (a.inverted()) return !differ(!a, b);
  if (b.inverted()) return !differ(a, !b);
  if (a == b) return kFalse;
  if (a == kFalse || b == kFalse) return std::max(a, b);
  if (xors_) return find_or_add({a, b, true});
  // This form shares a gate with a half adder's carry.
  const Signal carry = both(a, b);
  return both(!carry, either(a, b));
}

Signal Netlist::add(const Gate& gate, std::span<const Signal> signals) {
  const Signal a = mapped(gate.a, signals);
  const Signal b = mapped(gate.b, signals);
  return gate.is_xor ? differ(a, b) : both(a, b);
}

std::vector<Signal> Netlist::add(const Netlist& other, std::span<const Signal> operands) {
  detail::require(operands.empty() ? other.inputs() <= inputs_ : operands.size() == other.inputs(),
                  "a netlist that is added needs a signal for each of its inputs");
  std::vector<Signal> signals(other.wires());
  for (std::uint32_t i = 0; i < other.inputs(); ++i)
    signals[i + 1] = operands.empty() ? input(i) : operands[i];
  for (const std::uint32_t wire : other.cone(other.outputs))
    signals[wire] = add(Gate(other.gate(wire)), signals);
  std::vector<Signal> added = other.outputs;
  for (Signal& output : added) output = mapped(output, signals);
  return added;
}

Netlist Netlist::compacted(bool xors) const {
  Netlist copy(inputs_, xors);
  copy.outputs = copy.add(*this);
  // Expanding an xor may have made another gate trivial.
  return copy.size() == copy.gates_.size() ? copy : copy.compacted(xors);
}

std::vector<std::uint32_t> Netlist::cone(std::span<const Signal> signals) const {
  std::vector<bool> needed(wires());
  for (const Signal signal : signals) {
    detail::require(signal.wire() < wires(), "an output is a wire that the netlist does not have");
    needed[signal.wire()] = true;
  }
  std::vector<std::uint32_t> found;
  for (std::uint32_t wire = wires() - 1; is_gate(wire); --wire) {
    if (!needed[wire]) continue;
    needed[gate(wire).a.wire()] = true;
    needed[gate(wire).b.wire()] = true;
    found.push_back(wire);
  }
  std::ranges::reverse(found);
  return found;
}

std::uint32_t Netlist::size() const { return static_cast<std::uint32_t>(cone(outputs).size()); }

std::vector<std::uint32_t> Netlist::levels() const {
  std::vector<std::uint32_t> found(1 + inputs_);
  for (const Gate& next : gates_)
    found.push_back(1 + std::max(found[next.a.wire()], found[next.b.wire()]));
  return found;
}

std::vector<std::uint64_t> Netlist::simulate(std::span<const std::uint64_t> inputs) const {
  detail::require(inputs.size() == inputs_, "simulating takes a word for each input");
  std::vector<std::uint64_t> values(wires());
  std::ranges::copy(inputs, values.begin() + 1);
  for (std::size_t wire = 1 + inputs_; const Gate& next : gates_) {
    const std::uint64_t a = value_of(next.a, values);
    const std::uint64_t b = value_of(next.b, values);
    values[wire++] = next.is_xor ? a ^ b : a & b;
  }
  return values;
}

std::uint32_t Netlist::depth() const {
  const std::vector<std::uint32_t> all = levels();
  std::uint32_t deepest = 0;
  for (const Signal output : outputs) deepest = std::max(deepest, all.at(output.wire()));
  return deepest;
}

}  // namespace brood
