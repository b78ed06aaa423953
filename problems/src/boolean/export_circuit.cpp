#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include <brood/detail/text.hpp>

#include "escape.hpp"
#include "export.hpp"
#include "netlist.hpp"

namespace brood::detail {
namespace {

using Names = std::vector<std::string>;

/// A program's gates, with a name for every wire that is used.
class Circuit {
 public:
  /// `spell` gives a user's name in the format's alphabet. Equal names get a suffix.
  Circuit(const NamedProgram& program, const std::function<std::string(std::string_view)>& spell)
      : netlist_(program.space.inputs),
        results_(netlist_.add_program(program.space, program.genome)),
        gates_(netlist_.cone(results_)) {
    for (const std::string& name : program.inputs) inputs.push_back(claim(spell(name)));
    for (const std::string& name : program.outputs) outputs.push_back(claim(spell(name)));
    for (std::size_t i = 0; i < gates_.size(); ++i) wires.push_back(claim(fmt::format("n{}", i)));
  }

  [[nodiscard]] const Netlist::Gate& gate(std::size_t index) const {
    return netlist_.gate(gates_[index]);
  }
  [[nodiscard]] Signal result(std::size_t output) const { return results_[output]; }

  /// The name of a signal's wire, which must not be the constant.
  [[nodiscard]] const std::string& name(Signal signal) const {
    if (!netlist_.is_gate(signal.wire())) return inputs[signal.wire() - 1];
    return wires[std::ranges::lower_bound(gates_, signal.wire()) - gates_.begin()];
  }

  // Expressions that C and Verilog read alike.
  [[nodiscard]] std::string operand(Signal signal, std::string_view zero = {}) const {
    return fmt::format("{}{}", signal.inverted() ? "~" : "",
                       signal.wire() == 0 ? zero : name(signal));
  }
  [[nodiscard]] std::string expression(std::size_t index) const {
    const auto [a, b, is_xor] = gate(index);
    return fmt::format("{} {} {}", operand(a), is_xor ? '^' : '&', operand(b));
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

  Netlist netlist_;
  std::vector<Signal> results_;
  std::vector<std::uint32_t> gates_;
  std::set<std::string> taken_;
};

std::string c_names(const std::string& array, const Names& names) {
  std::string text = fmt::format("const char* const {}[{}] = {{\n", array, names.size());
  for (const std::string& name : names) text += fmt::format("    {},\n", c_string(name));
  return text + "};\n";
}

/// Keywords are lower case and never look like x or d12. Any other name is escaped, to be safe.
std::string verilog_identifier(const std::string& name) {
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  const bool short_form = digits == 1 || (digits == 2 && name.size() > 2);
  const bool capital = name.front() >= 'A' && name.front() <= 'Z';
  return is_identifier(name) && (short_form || capital) ? name : "\\" + name + " ";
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
  if (circuit.wires.empty()) text += "  (void)in;\n";
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) {
    text += fmt::format("  const uint64_t {} = {};\n", circuit.wires[i], circuit.expression(i));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("  out[{}] = {};\n", i, circuit.operand(circuit.result(i), "(uint64_t)0"));
  }
  return text + "}\n";
}

std::string to_verilog(const NamedProgram& program) {
  // A preprocessor sees macros, strings and comments even inside an escaped identifier.
  Circuit circuit(program,
                  [](std::string_view name) { return percent_escaped(name, "`\"/", true); });
  Names ports;
  for (std::string& name : circuit.inputs)
    ports.push_back("  input " + (name = verilog_identifier(name)));
  for (std::string& name : circuit.outputs)
    ports.push_back("  output " + (name = verilog_identifier(name)));
  std::string text = fmt::format("module {} (\n{}\n);\n", program.name, fmt::join(ports, ",\n"));
  for (const std::string& wire : circuit.wires) text += fmt::format("  wire {};\n", wire);
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) {
    text += fmt::format("  assign {} = {};\n", circuit.wires[i], circuit.expression(i));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("  assign {} = {};\n", circuit.outputs[i],
                        circuit.operand(circuit.result(i), "1'b0"));
  }
  return text + "endmodule\n";
}

std::string to_blif(const NamedProgram& program) {
  const Circuit circuit(program,
                        [](std::string_view name) { return percent_escaped(name, "#\\"); });
  const auto when_true = [](Signal signal) { return signal.inverted() ? '0' : '1'; };
  std::string text = fmt::format(".model {}\n.inputs {}\n.outputs {}\n", program.name,
                                 fmt::join(circuit.inputs, " "), fmt::join(circuit.outputs, " "));
  for (std::size_t i = 0; i < circuit.wires.size(); ++i) {
    const auto [a, b, is_xor] = circuit.gate(i);
    text += fmt::format(".names {} {} {}\n", circuit.name(a), circuit.name(b), circuit.wires[i]);
    text += is_xor ? "01 1\n10 1\n" : fmt::format("{}{} 1\n", when_true(a), when_true(b));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    const Signal result = circuit.result(i);
    text += result.wire() == 0
                ? fmt::format(".names {}\n{}", circuit.outputs[i], result.inverted() ? "1\n" : "")
                : fmt::format(".names {} {}\n{} 1\n", circuit.name(result), circuit.outputs[i],
                              when_true(result));
  }
  return text + ".end\n";
}

}  // namespace brood::detail
