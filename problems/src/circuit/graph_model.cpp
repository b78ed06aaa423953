#include "graph_model.hpp"

#include <fmt/format.h>

#include "boolean/export.hpp"
#include "boolean/verifier.hpp"
#include "export_graph.hpp"

namespace brood::detail {
namespace {

constexpr const char* kGraphMark = "circuit.is_graph";

std::string size_text(const Netlist& circuit) {
  return fmt::format("{} gate{}, depth {}", circuit.size(), circuit.size() == 1 ? "" : "s",
                     circuit.depth());
}

}  // namespace

void describe_size(const Netlist& circuit, Verdict& verdict) {
  verdict.counts = {{"gates", circuit.size()}, {"depth", circuit.depth()}};
  verdict.details += fmt::format("{:<11} {}\n", "circuit", size_text(circuit));
}

bool GraphModel::is_in(const Archive& archive) { return archive.has(kGraphMark); }

void GraphModel::save(Archive& archive) const {
  archive.put<std::uint8_t>(kGraphMark, 1);
  ports_.save(archive);
}

void GraphModel::describe(Verdict& verdict) const {
  for (std::size_t i = 0; is_front_ && i < circuits_.size(); ++i) {
    const Netlist& own = circuits_[i];
    verdict.front.push_back({size_text(own),
                             own.size(),
                             {{"gates", own.size()}, {"depth", own.depth()}},
                             i == picked_});
    verdict.details += fmt::format("{:<11} {}\n", fmt::format("--pick {}", i + 1), size_text(own));
  }
  describe_size(circuit(), verdict);
}

void GraphModel::pick(std::size_t number) {
  if (number < 1 || number > circuits_.size())
    throw InputError(fmt::format("--pick must be from 1 to {}, not {}", circuits_.size(), number));
  picked_ = number - 1;
}

std::vector<std::string> GraphModel::formats() const {
  std::vector<std::string> names{"text", "dot", "c", "verilog", "blif", "aiger"};
  if (is_front_) names.emplace_back("csv");
  return names;
}

std::string GraphModel::front_csv() const {
  std::string text = "pick,gates,depth\n";
  for (std::size_t i = 0; i < circuits_.size(); ++i)
    text += fmt::format("{},{},{}\n", i + 1, circuits_[i].size(), circuits_[i].depth());
  return text;
}

std::string GraphModel::export_as(std::string_view format) {
  if (format == "text") return graph_text(circuit(), ports_);
  if (format == "dot") return graph_dot(circuit(), ports_);
  if (format == "aiger") return to_aiger(circuit(), ports_.inputs.names, ports_.outputs.names);
  if (format == "csv" && is_front_) return front_csv();
  const NamedGates gates{"circuit", ports_.inputs.names, ports_.outputs.names,
                         list_gates(circuit())};
  if (format == "c") return to_c(gates);
  if (format == "verilog") return to_verilog(gates);
  if (format == "blif") return to_blif(gates);
  throw InputError(fmt::format("there is no format {}", format));
}

std::vector<Figure> GraphModel::figures() {
  std::vector<Figure> figures;
  if (is_front_) {
    Chart::Series points{"front", {}, {}, Chart::Mark::dots};
    for (const Netlist& own : circuits_) {
      points.x.push_back(own.depth());
      points.y.push_back(own.size());
    }
    figures.push_back({"Gates against depth", Chart{"depth", "gates", {points}}});
  }
  figures.push_back(graph_figure(circuit(), ports_, size_text(circuit())));
  return figures;
}

Verdict GraphModel::score(const Source& data, Step step) {
  const Circuits space{circuit().inputs(), static_cast<std::uint32_t>(circuit().outputs.size()),
                       circuit().size(), true};
  Verdict verdict = score_on_table<Circuits>(*context_, space, space.encode(circuit()), ports_,
                                             data, step, notes_);
  describe_size(circuit(), verdict);
  return verdict;
}

}  // namespace brood::detail
