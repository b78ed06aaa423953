#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

#include <brood/internal/text.hpp>

#include "escape.hpp"
#include "export.hpp"
#include "gate_list.hpp"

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

/// A program's gates, with a name for every wire.
class Circuit : public GateList {
 public:
  /// `spell` gives a user's name in the format's alphabet. Equal names get a suffix.
  Circuit(const NamedProgram& program, const std::function<std::string(std::string_view)>& spell)
      : GateList(list_gates(program.space, program.genome)) {
    for (const std::string& name : program.inputs) inputs.push_back(claim(spell(name)));
    for (const std::string& name : program.outputs) outputs.push_back(claim(spell(name)));
    for (std::size_t i = 0; i < gates.size(); ++i) wires.push_back(claim(fmt::format("n{}", i)));
  }

  [[nodiscard]] const std::string& name(std::uint32_t wire) const {
    return wire < inputs.size() ? inputs[wire] : wires[wire - inputs.size()];
  }

  [[nodiscard]] std::string expression(std::size_t index) const {
    const auto& [function, operands] = gates[index];
    return fmt::format(fmt::runtime(kGateSpellings.at(function.index()).expression),
                       name(operands[0]), name(operands[1]), name(operands[2]));
  }

  Names inputs;
  Names outputs;
  Names wires;

 private:
  std::string claim(const std::string& wanted) {
    std::string name = wanted;
    for (int copy = 2; !taken_.insert(name).second; ++copy)
      name = fmt::format("{}_{}", wanted, copy);
    return name;
  }

  std::set<std::string> taken_;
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
  for (const std::uint32_t wire : std::span(operands).first(function.arity())) {
    columns.push_back(std::ranges::find(distinct, wire) - distinct.begin());
    if (columns.back() < distinct.size()) continue;
    distinct.push_back(wire);
    text += " " + circuit.name(wire);
  }
  std::string rows;
  for (unsigned values = 0; values < 1U << distinct.size(); ++values) {
    unsigned spelt = 0;
    for (std::size_t k = 0; k < columns.size(); ++k) spelt |= (values >> columns[k] & 1U) << k;
    if ((kGateSpellings.at(function.index()).truth >> spelt & 1U) == 0) continue;
    for (std::size_t k = 0; k < distinct.size(); ++k) rows += (values >> k & 1U) != 0 ? '1' : '0';
    rows += " 1\n";
  }
  // ABC takes no gate without rows.
  if (rows.empty()) rows = std::string(distinct.size(), '-') + " 0\n";
  return fmt::format("{} {}\n{}", text, circuit.wires[index], rows);
}

}  // namespace

std::string to_c(const NamedProgram& program) {
  Circuit circuit(program, [](std::string_view /*name*/) { return "port"; });
  for (std::size_t i = 0; i < circuit.inputs.size(); ++i)
    circuit.inputs[i] = fmt::format("in[{}]", i);
  std::string text = fmt::format(
      "#include <stdint.h>\n\n{}{}\n"
      "/* Computes 64 cases at once, one in each bit. For a single case, read bit 0. */\n"
      "void {}(const uint64_t in[{}], uint64_t out[{}]) {{\n",
      c_names(program.name + "_inputs", program.inputs),
      c_names(program.name + "_outputs", program.outputs), program.name, circuit.inputs.size(),
      circuit.outputs.size());
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) {
    text += fmt::format("  const uint64_t {} = {};\n", circuit.wires[i], circuit.expression(i));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("  out[{}] = {};\n", i, circuit.name(circuit.results[i]));
  }
  return text + "}\n";
}

std::string to_verilog(const NamedProgram& program) {
  Circuit circuit(program, verilog_spelling);
  Names ports;
  for (Names* names : {&circuit.inputs, &circuit.outputs}) {
    for (std::string& name : *names) ports.push_back(name = verilog_identifier(name));
  }
  // ABC reads directions only after the list of ports.
  std::string text =
      fmt::format("module {} (\n  {}\n);\n", program.name, fmt::join(ports, ",\n  "));
  for (const std::string& name : circuit.inputs) text += fmt::format("  input {};\n", name);
  for (const std::string& name : circuit.outputs) text += fmt::format("  output {};\n", name);
  for (const std::string& wire : circuit.wires) text += fmt::format("  wire {};\n", wire);
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) {
    text += fmt::format("  assign {} = {};\n", circuit.wires[i], circuit.expression(i));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text +=
        fmt::format("  assign {} = {};\n", circuit.outputs[i], circuit.name(circuit.results[i]));
  }
  return text + "endmodule\n";
}

std::string to_blif(const NamedProgram& program) {
  const Circuit circuit(program,
                        [](std::string_view name) { return percent_escaped(name, "#\\"); });
  std::string text = fmt::format(".model {}\n.inputs {}\n.outputs {}\n", program.name,
                                 fmt::join(circuit.inputs, " "), fmt::join(circuit.outputs, " "));
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) text += blif_gate(circuit, i);
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text +=
        fmt::format(".names {} {}\n1 1\n", circuit.name(circuit.results[i]), circuit.outputs[i]);
  }
  return text + ".end\n";
}

}  // namespace brood::detail
