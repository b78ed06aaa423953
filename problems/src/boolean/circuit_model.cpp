#include "circuit_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "simplify.hpp"
#include "verifier.hpp"

namespace brood::detail {
namespace {

struct CircuitFormat {
  std::string_view name;
  std::string_view comment;
  std::string (*write)(const NamedProgram&);
};
constexpr std::array<CircuitFormat, 5> kCircuitFormats{{{"text", "#", to_text},
                                                        {"dot", "//", to_dot},
                                                        {"c", "//", to_c},
                                                        {"verilog", "//", to_verilog},
                                                        {"blif", "#", to_blif}}};

}  // namespace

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
  std::vector<std::string> names;
  names.reserve(kCircuitFormats.size());
  for (const CircuitFormat& format : kCircuitFormats) names.emplace_back(format.name);
  return names;
}

NamedProgram CircuitModel::simplified() const {
  return {name_, ports_.inputs.names, ports_.outputs.names, space_, simplify(space_, genome_)};
}

std::string CircuitModel::export_as(std::string_view format) {
  const auto* const found = std::ranges::find(kCircuitFormats, format, &CircuitFormat::name);
  if (found == kCircuitFormats.end())
    throw InputError(fmt::format("there is no format {}", format));
  std::string head;
  if (!counts_.solved()) {
    notes_.push_back("This circuit is " + counts_.shortfall() + ".");
    head = fmt::format("{} {}\n", found->comment, notes_.back());
  }
  return head + found->write(simplified());
}

Verdict CircuitModel::score(const Source& data, Step step) {
  Cover table = read_truth_table(data);
  notes_.insert(notes_.end(), table.notes.begin(), table.notes.end());
  ports_.align(table, data.path().string());
  const Sampler sampler(*context_, table);
  Verifier verifier(*context_, space_, table, sampler);
  verifier.require_a_case(data.path().string());

  const Buffer<Node> genome(*context_, genome_);
  const ShouldStop never = [] { return false; };
  ErrorCounts counts = verifier.count(genome.span(), step.streams("validation"), never);
  verifier.settle(counts, genome.span(), never);
  return verifier.verdict(counts, true);
}

void CircuitModel::save(Archive& archive) const {
  ports_.save(archive);
  counts_.save(archive);
}

}  // namespace brood::detail
