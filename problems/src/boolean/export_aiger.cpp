#include <fmt/format.h>

#include <algorithm>

#include "escape.hpp"
#include "export.hpp"

namespace brood::detail {

std::string to_aiger(const Netlist& circuit, std::span<const std::string> inputs,
                     std::span<const std::string> outputs, std::string_view comment) {
  const Netlist plain = circuit.compacted(false);
  std::string bytes = fmt::format("aig {} {} 0 {} {}\n", plain.wires() - 1, plain.inputs(),
                                  plain.outputs.size(), plain.size());
  for (const Signal output : plain.outputs) bytes += fmt::format("{}\n", output.code);
  for (std::uint32_t wire = plain.inputs() + 1; wire < plain.wires(); ++wire) {
    const auto [low, high] = std::minmax(plain.gate(wire).a.code, plain.gate(wire).b.code);
    for (std::uint32_t step : {2 * wire - high, high - low}) {
      for (; step >= 0x80; step >>= 7U) bytes += static_cast<char>(step | 0x80U);
      bytes += static_cast<char>(step);
    }
  }
  UniqueNames names;
  for (const auto& [kind, side] : {std::pair('i', inputs), std::pair('o', outputs)}) {
    for (std::size_t i = 0; i < side.size(); ++i)
      bytes += fmt::format("{}{} {}\n", kind, i, names.claim(percent_escaped(side[i], "")));
  }
  return comment.empty() ? bytes : fmt::format("{}c\n{}\n", bytes, comment);
}

}  // namespace brood::detail
