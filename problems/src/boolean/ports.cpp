#include "ports.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <string_view>
#include <utility>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {

std::vector<std::size_t> match_ports(const Ports::Side& theirs, const Ports::Side& ours,
                                     std::string_view kind, const std::string& file) {
  std::vector<std::size_t> places(theirs.names.size());
  // Made-up names count too if the other side uses just those, as one written for an export does.
  if (!(theirs.named && ours.named) && !std::ranges::is_permutation(theirs.names, ours.names)) {
    if (theirs.names.size() != ours.names.size()) {
      throw InputError(fmt::format("{} has {} {}s, but the champion has {}", file,
                                   theirs.names.size(), kind, ours.names.size()));
    }
    std::iota(places.begin(), places.end(), std::size_t{0});
    return places;
  }
  std::vector<std::string> unmatched = ours.names;
  std::string faults;
  for (std::size_t i = 0; i < places.size(); ++i) {
    const auto found = std::ranges::find(unmatched, theirs.names[i]);
    places[i] = found - unmatched.begin();
    if (found != unmatched.end()) {
      found->clear();
    } else if (faults.empty()) {
      faults = fmt::format("; the champion lacks {}", quote(theirs.names[i]));
    }
  }
  std::erase(unmatched, "");
  if (!unmatched.empty()) faults += fmt::format("; the table lacks {}", quote(unmatched.front()));
  if (!faults.empty())
    throw InputError(fmt::format("{} and the champion name other {}s{}", file, kind, faults));
  return places;
}

namespace {

void save_side(Archive& archive, const std::string& section, const Ports::Side& side) {
  archive.put_texts(section, side.names);
  archive.put<std::uint8_t>(section + ".named", side.named ? 1 : 0);
}

Ports::Side load_side(const Archive& archive, const std::string& section) {
  Ports::Side side{archive.texts(section), archive.get<std::uint8_t>(section + ".named") != 0};
  require(std::ranges::count(side.names, "") == 0, "the champion has a port without a name");
  return side;
}

}  // namespace

Ports Ports::of(const Cover& table) {
  return {{table.input_names, table.named_inputs}, {table.output_names, table.named_outputs}};
}

Ports Ports::load(const Archive& archive) {
  return {load_side(archive, "ports.inputs"), load_side(archive, "ports.outputs")};
}

void Ports::save(Archive& archive) const {
  save_side(archive, "ports.inputs", inputs);
  save_side(archive, "ports.outputs", outputs);
}

void Ports::align(Cover& table, const std::string& file) const {
  const Ports theirs = of(table);
  const auto input_places = match_ports(theirs.inputs, inputs, "input", file);
  const auto output_places = match_ports(theirs.outputs, outputs, "output", file);
  for (Literal& literal : table.literals)
    literal = {input_places[literal.input], literal.value != 0};
  std::vector<Cover::Output> ordered(table.outputs.size());
  for (std::size_t i = 0; i < ordered.size(); ++i)
    ordered[output_places[i]] = std::move(table.outputs[i]);
  table.outputs = std::move(ordered);
  table.input_names = inputs.names;
  table.output_names = outputs.names;
}

}  // namespace brood::detail
