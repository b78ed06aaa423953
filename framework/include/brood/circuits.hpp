// Genomes that are graphs of gates, which outputs and other gates share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <brood/buffer.hpp>
#include <brood/netlist.hpp>

namespace brood {

/// A circuit's genes: its number of gates, the code of each output's signal, and those of each
/// gate's two operands. The first has its top bit set in an xor. Zeros fill the rest.
template <class Gene>
class CircuitGenes {
 public:
  constexpr CircuitGenes(Gene* genes, std::uint32_t outputs) : genes_(genes), outputs_(outputs) {}

  static constexpr std::size_t length(std::size_t outputs, std::size_t gates) {
    return 1 + outputs + 2 * gates;
  }

  [[nodiscard]] constexpr Gene& size() const { return genes_[0]; }
  [[nodiscard]] constexpr Signal output(std::uint32_t index) const { return {genes_[1 + index]}; }
  constexpr void set_output(std::uint32_t index, Signal signal) const {
    genes_[1 + index] = signal.code;
  }
  [[nodiscard]] constexpr Gate gate(std::uint32_t index) const {
    const Gene* pair = genes_ + length(outputs_, index);
    return {{pair[0] & ~kXor}, {pair[1]}, (pair[0] & kXor) != 0};
  }
  constexpr void set_gate(std::uint32_t index, Gate gate) const {
    Gene* pair = genes_ + length(outputs_, index);
    pair[0] = gate.a.code | (gate.is_xor ? kXor : 0);
    pair[1] = gate.b.code;
  }

 private:
  static constexpr std::uint32_t kXor = 1U << 31U;

  Gene* genes_;
  std::uint32_t outputs_;
};

/// And-inverter graphs, with or without xor gates. Each gate comes after its operands. The
/// operators start from right circuits, and change a circuit but never what it must compute.
struct Circuits {
  using Gene = std::uint32_t;
  static constexpr std::string_view kName = "circuits";
  static constexpr std::uint32_t kMaxInputs = 4096;
  static constexpr std::uint32_t kMaxOutputs = 1024;
  static constexpr std::uint32_t kMaxGates = 1'000'000;
  static constexpr std::uint32_t kMaxCases = 1U << 16U;

  std::uint32_t inputs = 1;
  std::uint32_t outputs = 1;
  std::uint32_t max_gates = 1023;
  bool xors = false;

  // The rest is for the operators alone. Its arrays are in host memory.

  /// The depth that they keep to, or work towards.
  std::optional<std::uint32_t> depth_limit{};
  /// Whether they also seek shallower circuits that are larger, for a front.
  bool trades_depth = false;
  /// Every case that matters, up to kMaxCases, a case to a bit: a row for each input, and then for
  /// each output a row that says where it matters. Without rows, every output matters everywhere.
  Rows<const std::uint32_t> cases{};
  /// Right genomes to start from, the best first.
  Rows<const Gene> starts{};

  [[nodiscard]] constexpr std::size_t genes() const {
    return CircuitGenes<Gene>::length(outputs, max_gates);
  }
  template <class AnyGene>
  [[nodiscard]] constexpr CircuitGenes<AnyGene> view(std::span<AnyGene> genome) const {
    return {genome.data(), outputs};
  }

  /// Each throws InputError for what does not belong to the space.
  void check() const;
  void check(std::span<const Gene> genome) const;
  [[nodiscard]] std::vector<Gene> encode(const Netlist& circuit) const;
  /// `genome` must pass check(). Equal and trivial gates are merged.
  [[nodiscard]] Netlist decode(std::span<const Gene> genome) const;
};

}  // namespace brood
