#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include <brood/internal/text.hpp>

#include "escape.hpp"
#include "export.hpp"

namespace brood::detail {
namespace {

using Names = std::vector<std::string>;

/// How each gate is written, by Node::index().
struct GateSpelling {
  /// C and Verilog read it alike.
  std::string_view expression;
  /// Bit k is its value where the operands spell k, the first as the lowest bit.
  unsigned truth;
};
constexpr std::array<GateSpelling, 7> kGateSpellings{{{"{0} & {1}", 0b1000},
                                                      {"{0} | {1}", 0b1110},
                                                      {"~({0} & {1})", 0b0111},
                                                      {"~({0} | {1})", 0b0001},
                                                      {"{0} ^ {1}", 0b0110},
                                                      {"~{0}", 0b01},
                                                      {"({0} & {1}) | (~{0} & {2})", 0b11011000}}};

/// Gates, with a name for every wire.
class Circuit : public GateList {
 public:
  /// `spell` gives a user's name in the format's alphabet. Equal names get a suffix.
  Circuit(const NamedGates& named, const std::function<std::string(std::string_view)>& spell)
      : GateList(named.list) {
    UniqueNames taken;
    for (const std::string& name : named.inputs) inputs.push_back(taken.claim(spell(name)));
    for (const std::string& name : named.outputs) outputs.push_back(taken.claim(spell(name)));
    for (std::size_t i = 0; i < gates.size(); ++i)
      wires.push_back(taken.claim(fmt::format("n{}", i)));
  }

  [[nodiscard]] const std::string& name(std::uint32_t wire) const {
    return wire <= inputs.size() ? inputs[wire - 1] : wires[wire - 1 - inputs.size()];
  }

  /// In C or Verilog, which spell false as `zero`.
  [[nodiscard]] std::string operand(Signal signal, const char* zero = "") const {
    return (signal.inverted() ? "~" : "") + (signal.wire() == 0 ? zero : name(signal.wire()));
  }

  [[nodiscard]] std::string expression(std::size_t index) const {
    const auto& [function, operands] = gates[index];
    return fmt::format(fmt::runtime(kGateSpellings.at(function.index()).expression),
                       operand(operands[0]), operand(operands[1]), operand(operands[2]));
  }

  Names inputs;
  Names outputs;
  Names wires;
};

std::string c_names(const std::string& array, const Names& names) {
  std::string text = fmt::format("const char* const {}[{}] = {{\n", array, names.size());
  for (const std::string& name : names) text += fmt::format("    {},\n", c_string(name));
  return text + "};\n";
}

/// Even in an escaped identifier, a preprocessor sees macros, strings and comments, and ABC sees
/// separators, constants and the word "wire".
std::string verilog_spelling(std::string_view name) {
  if (name == "wire") return "wire_";
  return percent_escaped(name, name.starts_with("1'") ? "`\"/(),;'" : "`\"/(),;", true);
}

/// Keywords are lower case and never look like x or d12. Any other name is escaped, to be safe.
std::string verilog_identifier(const std::string& name) {
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const bool short_form = digits == 1 || (digits == 2 && name.size() > 2);
  const bool capital = name.front() >= 'A' && name.front() <= 'Z';
  return is_identifier(name) && (short_form || capital) ? name : "\\" + name + " ";
}

/// A gate's lines in BLIF, where no wire may stand twice among its operands.
std::string blif_gate(const Circuit& circuit, std::size_t index) {
  const auto& [function, operands] = circuit.gates[index];
  std::vector<std::uint32_t> distinct;
  std::vector<std::size_t> columns;
  std::string text = ".names";
  unsigned inverted = 0;
  for (const Signal operand : std::span(operands).first(function.arity())) {
    const std::uint32_t wire = operand.wire();
    inverted |= (operand.inverted() ? 1U : 0U) << columns.size();
    columns.push_back(std::ranges::find(distinct, wire) - distinct.begin());
    if (columns.back() < distinct.size()) continue;
    distinct.push_back(wire);
    text += " " + circuit.name(wire);
  }
  std::string rows;
  for (unsigned values = 0; values < 1U << distinct.size(); ++values) {
    unsigned spelt = inverted;
    for (std::size_t k = 0; k < columns.size(); ++k) spelt ^= (values >> columns[k] & 1U) << k;
    if ((kGateSpellings.at(function.index()).truth >> spelt & 1U) == 0) continue;
    for (std::size_t k = 0; k < distinct.size(); ++k) rows += (values >> k & 1U) != 0 ? '1' : '0';
    rows += " 1\n";
  }
  // ABC takes no gate without rows.
  if (rows.empty()) rows = std::string(distinct.size(), '-') + " 0\n";
  return fmt::format("{} {}\n{}", text, circuit.wires[index], rows);
}

}  // namespace

std::string UniqueNames::claim(const std::string& wanted) {
  std::string name = wanted;
  for (int copy = 2; !taken_.insert(name).second; ++copy) name = fmt::format("{}_{}", wanted, copy);
  return name;
}

std::string to_c(const NamedGates& named) {
  Circuit circuit(named, [](std::string_view /*name*/) { return "port"; });
  for (std::size_t i = 0; i < circuit.inputs.size(); ++i)
    circuit.inputs[i] = fmt::format("in[{}]", i);
  std::string text = fmt::format(
      "#include <stdint.h>\n\n{}{}\n"
      "/* Computes 64 cases at once, one in each bit. For a single case, read bit 0. */\n"
      "void {}(const uint64_t in[{}], uint64_t out[{}]) {{\n",
      c_names(named.name + "_inputs", named.inputs),
      c_names(named.name + "_outputs", named.outputs), named.name, circuit.inputs.size(),
      circuit.outputs.size());
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) {
    text += fmt::format("  const uint64_t {} = {};\n", circuit.wires[i], circuit.expression(i));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("  out[{}] = {};\n", i, circuit.operand(circuit.results[i], "UINT64_C(0)"));
  }
  return text + "}\n";
}

std::string to_verilog(const NamedGates& named) {
  Circuit circuit(named, verilog_spelling);
  Names ports;
  for (Names* names : {&circuit.inputs, &circuit.outputs}) {
    for (std::string& name : *names) ports.push_back(name = verilog_identifier(name));
  }
  // ABC reads directions only after the list of ports.
  std::string text = fmt::format("module {} (\n  {}\n);\n", named.name, fmt::join(ports, ",\n  "));
  for (const std::string& name : circuit.inputs) text += fmt::format("  input {};\n", name);
  for (const std::string& name : circuit.outputs) text += fmt::format("  output {};\n", name);
  for (const std::string& wire : circuit.wires) text += fmt::format("  wire {};\n", wire);
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) {
    text += fmt::format("  assign {} = {};\n", circuit.wires[i], circuit.expression(i));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("  assign {} = {};\n", circuit.outputs[i],
                        circuit.operand(circuit.results[i], "1'b0"));
  }
  return text + "endmodule\n";
}

std::string to_blif(const NamedGates& named) {
  const Circuit circuit(named, [](std::string_view name) { return percent_escaped(name, "#\\"); });
  std::string text = fmt::format(".model {}\n.inputs {}\n.outputs {}\n", named.name,
                                 fmt::join(circuit.inputs, " "), fmt::join(circuit.outputs, " "));
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) text += blif_gate(circuit, i);
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    const Signal result = circuit.results[i];
    text += result.wire() == 0
                ? fmt::format(".names {}\n{}", circuit.outputs[i], result.inverted() ? "1\n" : "")
                : fmt::format(".names {} {}\n{} 1\n", circuit.name(result.wire()),
                              circuit.outputs[i], result.inverted() ? 0 : 1);
  }
  return text + ".end\n";
}

}  // namespace brood::detail
