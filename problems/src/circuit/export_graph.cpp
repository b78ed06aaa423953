#include "export_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <brood/internal/text.hpp>

#include "escape.hpp"

namespace brood::detail {
namespace {

std::string wire_label(const Netlist& circuit, const Ports& ports, std::uint32_t wire) {
  if (circuit.is_gate(wire)) return circuit.gate(wire).is_xor ? "xor" : "and";
  return wire == 0 ? "0" : ports.inputs.names[wire - 1];
}

/// Spreads each row out, with every box near those that read it.
void lay_out(Diagram& diagram) {
  std::map<std::uint32_t, std::vector<std::size_t>> rows;
  for (std::size_t i = 0; i < diagram.boxes.size(); ++i) rows[diagram.boxes[i].row].push_back(i);
  std::size_t widest = 0;
  for (const auto& [row, boxes] : rows) widest = std::max(widest, boxes.size());
  std::vector<std::vector<std::size_t>> readers(diagram.boxes.size());
  for (const Diagram::Line& line : diagram.lines) readers[line.to].push_back(line.from);
  const double width = 1.5 * static_cast<double>(widest);
  for (auto& [row, boxes] : rows) {
    std::ranges::stable_sort(boxes, {}, [&](std::size_t box) {
      double sum = 0;
      for (const std::size_t reader : readers[box]) sum += diagram.boxes[reader].column;
      return sum / static_cast<double>(std::max<std::size_t>(readers[box].size(), 1));
    });
    for (std::size_t i = 0; i < boxes.size(); ++i)
      diagram.boxes[boxes[i]].column =
          1 + width * (static_cast<double>(i) + 0.5) / static_cast<double>(boxes.size());
  }
}

}  // namespace

std::string graph_text(const Netlist& circuit, const Ports& ports) {
  const auto port = [](const std::string& name) {
    return is_identifier(name) ? name : json_string(name);
  };
  // A gate's name is no identifier, and so no port's.
  const auto name = [&](Signal signal) {
    if (signal.wire() == 0) return std::to_string(signal.code);
    return (signal.inverted() ? "~" : "") +
           (circuit.is_gate(signal.wire()) ? fmt::format("${}", signal.wire() - circuit.inputs())
                                           : port(ports.inputs.names[signal.wire() - 1]));
  };
  std::string text;
  for (const std::uint32_t wire : circuit.cone(circuit.outputs)) {
    const auto [a, b, is_xor] = circuit.gate(wire);
    text += fmt::format("{} = {} {} {}\n", name(Signal::of(wire)), name(a), is_xor ? '^' : '&',
                        name(b));
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i)
    text += fmt::format("{} = {}\n", port(ports.outputs.names[i]), name(circuit.outputs[i]));
  return text;
}

std::string graph_dot(const Netlist& circuit, const Ports& ports) {
  std::string text = "digraph circuit {\n  rankdir=BT;\n";
  const auto edge = [&](Signal from, char kind, std::size_t to) {
    text += fmt::format("  w{} -> {}{}{};\n", from.wire(), kind, to,
                        from.inverted() ? " [style=dashed]" : "");
  };
  const bool has_constant = std::ranges::count(circuit.outputs, 0U, &Signal::wire) > 0;
  for (std::uint32_t wire = has_constant ? 0 : 1; wire < circuit.wires(); ++wire) {
    text += fmt::format("  w{} [label={}{}];\n", wire, dot_string(wire_label(circuit, ports, wire)),
                        circuit.is_gate(wire) ? "" : ", shape=box");
    if (!circuit.is_gate(wire)) continue;
    edge(circuit.gate(wire).a, 'w', wire);
    edge(circuit.gate(wire).b, 'w', wire);
  }
  for (std::size_t i = 0; i < circuit.outputs.size(); ++i) {
    text += fmt::format("  o{} [label={}, shape=box];\n", i, dot_string(ports.outputs.names[i]));
    edge(circuit.outputs[i], 'o', i);
  }
  return text + "}\n";
}

Figure graph_figure(const Netlist& circuit, const Ports& ports, std::string title) {
  constexpr std::size_t kMaxBoxes = 300;
  constexpr std::size_t kMaxOutputs = 64;
  const std::vector<std::uint32_t> levels = circuit.levels();
  Diagram diagram;
  std::map<std::uint32_t, std::size_t> boxes;
  std::vector<std::uint32_t> reached;
  const auto link = [&](std::size_t reader, Signal signal) {
    const std::uint32_t wire = signal.wire();
    if (boxes.try_emplace(wire, diagram.boxes.size()).second) {
      diagram.boxes.push_back({wire_label(circuit, ports, wire), 0, ~levels[wire]});
      if (circuit.is_gate(wire)) reached.push_back(wire);
    }
    diagram.lines.push_back({reader, boxes.at(wire), {}, signal.inverted()});
  };
  for (std::size_t i = 0; i < std::min(circuit.outputs.size(), kMaxOutputs); ++i) {
    diagram.boxes.push_back({ports.outputs.names[i], 0, 0});
    link(diagram.boxes.size() - 1, circuit.outputs[i]);
  }
  std::size_t drawn = 0;
  for (; drawn < reached.size() && diagram.boxes.size() < kMaxBoxes; ++drawn) {
    const std::uint32_t wire = reached[drawn];
    link(boxes.at(wire), circuit.gate(wire).a);
    link(boxes.at(wire), circuit.gate(wire).b);
  }
  // The highest level comes first, and no row stays empty.
  std::map<std::uint32_t, std::uint32_t> rows;
  for (const Diagram::Box& box : diagram.boxes) rows[box.row] = 0;
  for (std::uint32_t next = 0; auto& [key, row] : rows) row = next++;
  for (Diagram::Box& box : diagram.boxes) box.row = rows.at(box.row);
  lay_out(diagram);
  title += "; a dashed line inverts";
  if (drawn < circuit.size() || circuit.outputs.size() > kMaxOutputs)
    title += "; only a part is drawn";
  return {std::move(title), std::move(diagram)};
}

}  // namespace brood::detail
