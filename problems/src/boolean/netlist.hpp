#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include <brood/problem.hpp>
#include <brood/programs.hpp>

#include "truth_table.hpp"

namespace brood::detail {

/// A wire of a netlist, or its inverse. Wire 0 is constant false; the inputs follow.
struct Signal {
  std::uint32_t code = 0;

  [[nodiscard]] std::uint32_t wire() const { return code / 2; }
  [[nodiscard]] bool inverted() const { return code % 2 != 0; }
  Signal operator!() const { return {code ^ 1U}; }
  auto operator<=>(const Signal&) const = default;
};

/// A circuit of and and xor gates in which no gate stands twice, and none is trivial.
class Netlist {
 public:
  struct Gate {
    Signal a;
    Signal b;
    bool is_xor;
  };
  struct TargetAndCare {
    Signal target;
    Signal care;
  };
  static constexpr Signal kFalse{0};
  static constexpr Signal kTrue{1};

  explicit Netlist(std::uint32_t inputs) : inputs_(inputs) {}

  [[nodiscard]] std::uint32_t inputs() const { return inputs_; }
  static Signal input(std::uint32_t index) { return {2 * (index + 1)}; }
  [[nodiscard]] bool is_gate(std::uint32_t wire) const { return wire > inputs_; }
  [[nodiscard]] const Gate& gate(std::uint32_t wire) const { return gates_[wire - inputs_ - 1]; }
  /// The gates that `signals` depend on, each after its operands.
  [[nodiscard]] std::vector<std::uint32_t> cone(std::span<const Signal> signals) const;

  Signal both(Signal a, Signal b);
  Signal either(Signal a, Signal b) { return !both(!a, !b); }
  Signal differ(Signal a, Signal b);

  /// Adds a program with its calls expanded, and returns its outputs.
  std::vector<Signal> add_program(const Programs& space, std::span<const Node> genome);
  Signal add_cube(std::span<const Literal> cube);
  /// Throws Interrupted on `stop`, which it asks at each cube.
  TargetAndCare add_output(const Cover& table, std::uint32_t output, const ShouldStop& stop = {});

 private:
  Signal add_gate(Gate gate);
  Signal add_function(Node function, std::span<const Signal> operands);

  std::uint32_t inputs_;
  std::vector<Gate> gates_;
  std::unordered_map<std::uint64_t, Signal> known_;
};

}  // namespace brood::detail
