// Combinational circuits of two-input gates, as the host builds and reads them.
#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

namespace brood {

/// A wire, or its inverse, numbered as in AIGER. Wire 0 is constant false; the inputs follow, and
/// then the gates.
struct Signal {
  std::uint32_t code = 0;

  static constexpr Signal of(std::uint32_t wire) { return {2 * wire}; }
  [[nodiscard]] constexpr std::uint32_t wire() const { return code / 2; }
  [[nodiscard]] constexpr bool inverted() const { return code % 2 != 0; }
  constexpr Signal operator!() const { return {code ^ 1U}; }
  /// Inverted if `invert`.
  constexpr Signal operator^(bool invert) const { return {code ^ (invert ? 1U : 0U)}; }
  constexpr auto operator<=>(const Signal&) const = default;
};

/// The and, or the xor, of two signals.
struct Gate {
  Signal a;
  Signal b;
  bool is_xor = false;
};

/// A circuit in which no gate stands twice, and none is trivial.
class Netlist {
 public:
  static constexpr Signal kFalse{0};
  static constexpr Signal kTrue{1};

  /// Without `xors`, differ() takes three and gates.
  explicit Netlist(std::uint32_t inputs, bool xors = true) : inputs_(inputs), xors_(xors) {}

  [[nodiscard]] std::uint32_t inputs() const { return inputs_; }
  static Signal input(std::uint32_t index) { return Signal::of(index + 1); }
  /// The constant, the inputs and every gate made so far.
  [[nodiscard]] std::uint32_t wires() const {
    return 1 + inputs_ + static_cast<std::uint32_t>(gates_.size());
  }
  [[nodiscard]] bool is_gate(std::uint32_t wire) const { return wire > inputs_; }
  [[nodiscard]] const Gate& gate(std::uint32_t wire) const { return gates_[wire - inputs_ - 1]; }
  /// The gates that `signals` depend on, each after its operands.
  [[nodiscard]] std::vector<std::uint32_t> cone(std::span<const Signal> signals) const;

  /// The gates that the outputs depend on.
  [[nodiscard]] std::uint32_t size() const;
  /// For each wire, the most gates on a path from an input to it.
  [[nodiscard]] std::vector<std::uint32_t> levels() const;
  /// The highest level of an output.
  [[nodiscard]] std::uint32_t depth() const;

  /// Each wire's values on 64 cases, a case to a bit, from those of the inputs.
  [[nodiscard]] std::vector<std::uint64_t> simulate(std::span<const std::uint64_t> inputs) const;

  Signal both(Signal a, Signal b);
  Signal either(Signal a, Signal b) { return !both(!a, !b); }
  Signal differ(Signal a, Signal b);
  /// Adds a gate of another circuit, each of whose wires is `signals[wire]` here.
  Signal add(const Gate& gate, std::span<const Signal> signals);
  /// Adds what the outputs of `other` need, and returns them. It reads `operands` or, if there are
  /// none, the inputs of the same numbers.
  std::vector<Signal> add(const Netlist& other, std::span<const Signal> operands = {});
  /// The same function with only the gates that it needs, with or without xor gates.
  [[nodiscard]] Netlist compacted(bool xors) const;

  std::vector<Signal> outputs;

 private:
  Signal find_or_add(Gate gate);

  std::uint32_t inputs_;
  bool xors_;
  std::vector<Gate> gates_;
  std::unordered_map<std::uint64_t, Signal> known_;
};

/// The values of `signal`, from those of each wire.
inline std::uint64_t value_of(Signal signal, std::span<const std::uint64_t> values) {
  return signal.inverted() ? ~values[signal.wire()] : values[signal.wire()];
}

/// `signal` in another circuit, where each wire is `signals[wire]`.
inline Signal mapped(Signal signal, std::span<const Signal> signals) {
  return signals[signal.wire()] ^ signal.inverted();
}

}  // namespace brood
