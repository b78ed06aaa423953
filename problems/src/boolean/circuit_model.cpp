#include "circuit_model.hpp"

#include <fmt/format.h>

#include <utility>

#include "simplify.hpp"
#include "to_netlist.hpp"
#include "verifier.hpp"

namespace brood::detail {

CircuitModel::CircuitModel(Context& context, std::string name, Ports ports, const Programs& space,
                           std::vector<Node> genome, ErrorCounts counts)
    : context_(&context),
      name_(std::move(name)),
      ports_(std::move(ports)),
      space_(space),
      genome_(std::move(genome)),
      counts_(counts) {
  Space(space_).check(std::as_bytes(std::span(genome_)));
}

std::vector<std::string> CircuitModel::formats() const {
  return {"text", "dot", "c", "verilog", "blif", "aiger"};
}

NamedProgram CircuitModel::simplified() const {
  return {name_, ports_.inputs.names, ports_.outputs.names, space_, simplify(space_, genome_)};
}

Netlist CircuitModel::netlist() const {
  Netlist circuit(space_.inputs, false);
  circuit.outputs = add_program(circuit, space_, simplify(space_, genome_));
  return circuit;
}

std::string CircuitModel::export_as(std::string_view format) {
  const std::string caveat = counts_.solved() ? "" : "This circuit is " + counts_.shortfall() + ".";
  if (!caveat.empty()) notes_.push_back(caveat);
  const auto head = [&](const char* comment) {
    return caveat.empty() ? "" : fmt::format("{} {}\n", comment, caveat);
  };
  if (format == "text") return head("#") + to_text(simplified());
  if (format == "dot") return head("//") + to_dot(simplified());
  if (format == "c") return head("//") + to_c(simplified().gates());
  if (format == "verilog") return head("//") + to_verilog(simplified().gates());
  if (format == "blif") return head("#") + to_blif(simplified().gates());
  if (format == "aiger")
    return to_aiger(netlist(), ports_.inputs.names, ports_.outputs.names, caveat);
  throw InputError(fmt::format("there is no format {}", format));
}

Verdict CircuitModel::score(const Source& data, Step step) {
  return score_on_table<Programs>(*context_, space_, genome_, ports_, data, step, notes_);
}

void CircuitModel::save(Archive& archive) const {
  ports_.save(archive);
  counts_.save(archive);
}

}  // namespace brood::detail
