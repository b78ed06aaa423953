#include "specification.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/circuits.hpp>

#include "boolean/cases.hpp"
#include "boolean/expand_cover.hpp"
#include "boolean/listed_cases.hpp"
#include "netlist_file.hpp"

namespace brood::detail {
namespace {

constexpr std::uint32_t kMaxTabulatedInputs = 20;

bool is_narrow(std::uint32_t inputs, std::size_t outputs) {
  constexpr std::size_t kMaxBits = std::size_t{1} << 26U;
  return inputs <= kMaxTabulatedInputs && outputs << inputs <= kMaxBits;
}

BooleanTable every_case(const Cover& table) {
  BooleanTable all(table.input_count(), table.output_count(), 1U << table.input_count());
  const BooleanCases cases = all.cases();
  for (std::uint32_t input = 0; input < cases.inputs; ++input) {
    for (std::uint32_t word = 0; word < cases.used_words(); ++word)
      cases.input(input)[word] = counting_bits(input, word);
  }
  std::ranges::copy(expand_labels(table, 0, cases), cases.target(0).data());
  return all;
}

Cover table_of(const std::vector<OnOff>& outputs) {
  const std::size_t cases = std::size_t{1} << outputs[0].on.inputs();
  Cover table(outputs[0].on.inputs(), outputs.size());
  for (std::uint32_t i = 0; i < outputs.size(); ++i) {
    std::string digits;
    for (std::size_t c = cases; c-- > 0;)
      digits += (outputs[i].on.words()[c / 64] >> c % 64 & 1U) != 0 ? '1' : '0';
    cover_digits(digits, table, i);
  }
  return table;
}

/// Ports match by name if both sides have the same names, and else by position. A proof follows.
Netlist with_ports(const NetlistFile& start, const Ports& ports, const std::string& file) {
  const auto places = [&](const Ports::Side& theirs, const Ports::Side& ours, const char* kind) {
    if (theirs.names.size() != ours.names.size()) {
      throw InputError(fmt::format("{} has {} {}s, but the table has {}", file, theirs.names.size(),
                                   kind, ours.names.size()));
    }
    return match_ports({theirs.names, false}, ours, kind, file);
  };
  std::vector<Signal> operands;
  for (const std::size_t place : places(start.ports.inputs, ports.inputs, "input"))
    operands.push_back(Netlist::input(static_cast<std::uint32_t>(place)));
  Netlist circuit(start.circuit.inputs());
  const std::vector<Signal> outputs = circuit.add(start.circuit, operands);
  circuit.outputs.resize(outputs.size());
  for (std::size_t i = 0;
       const std::size_t place : places(start.ports.outputs, ports.outputs, "output"))
    circuit.outputs[place] = outputs[i++];
  return circuit;
}

}  // namespace

Specification Specification::read(const std::optional<Source>& table,
                                  const std::optional<Source>& start) {
  Specification read;
  if (table) {
    read.table = read_truth_table(*table);
    read.ports = Ports::of(*read.table);
    read.notes = read.table->notes;
  }
  if (!start) return read;
  const NetlistFile file = read_netlist(*start);
  std::ranges::copy(file.notes, std::back_inserter(read.notes));
  if (table) {
    read.given = with_ports(file, read.ports, start->path().string());
    return read;
  }
  read.ports = file.ports;
  read.given = file.circuit;
  if (const auto outputs = tabulate(file.circuit); !outputs.empty()) read.table = table_of(outputs);
  return read;
}

std::vector<OnOff> tabulate(const Cover& table) {
  if (!is_narrow(table.input_count(), table.output_count())) return {};
  BooleanTable all = every_case(table);
  std::vector<OnOff> outputs;
  for (std::uint32_t i = 0; i < table.output_count(); ++i) {
    const CaseSet target(table.input_count(), all.cases().target(i));
    const CaseSet care(table.input_count(), all.cases().care(i));
    outputs.push_back({target & care, ~target & care});
  }
  return outputs;
}

std::vector<OnOff> tabulate(const Netlist& circuit) {
  constexpr std::uint64_t kMaxWork = std::uint64_t{1} << 35U;
  const std::uint32_t inputs = circuit.inputs();
  if (!is_narrow(inputs, circuit.outputs.size()) ||
      std::uint64_t{circuit.wires()} << inputs > kMaxWork)
    return {};
  std::vector<std::vector<std::uint32_t>> rows(circuit.outputs.size());
  std::vector<std::uint64_t> operands(inputs);
  for (std::uint32_t word = 0; word < ceil_div(1U << inputs, 32U); word += 2) {
    for (std::uint32_t i = 0; i < inputs; ++i)
      operands[i] = counting_bits(i, word) | std::uint64_t{counting_bits(i, word + 1)} << 32U;
    const std::vector<std::uint64_t> values = circuit.simulate(operands);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const std::uint64_t value = value_of(circuit.outputs[i], values);
      rows[i].insert(rows[i].end(),
                     {static_cast<std::uint32_t>(value), static_cast<std::uint32_t>(value >> 32U)});
    }
  }
  std::vector<OnOff> outputs;
  outputs.reserve(rows.size());
  for (const std::vector<std::uint32_t>& row : rows)
    outputs.push_back({{inputs, row}, ~CaseSet(inputs, row)});
  return outputs;
}

std::optional<BooleanTable> cases_that_matter(const Cover& table) {
  std::vector<BooleanTable> batches;
  if (is_narrow(table.input_count(), table.output_count())) {
    batches.push_back(every_case(table));
  } else {
    batches = listed_cases(table, Circuits::kMaxCases);
  }
  if (batches.size() != 1) return std::nullopt;
  const BooleanCases all = batches[0].cases();
  const auto bit = [&](std::uint32_t row, std::uint32_t c) {
    return (all.input(row)[c / 32] >> c % 32 & 1U) != 0;
  };
  std::vector<std::uint32_t> kept;
  for (std::uint32_t c = 0; c < all.count; ++c) {
    bool matters = false;
    for (std::uint32_t i = 0; i < all.outputs && !matters; ++i)
      matters = bit(all.inputs + all.outputs + i, c);
    if (matters) kept.push_back(c);
  }
  if (kept.empty() || kept.size() > Circuits::kMaxCases) return std::nullopt;
  // Repeats fill the last word, so that every bit of it is a case that matters.
  BooleanTable found(all.inputs, all.outputs,
                     ceil_div(static_cast<std::uint32_t>(kept.size()), 32U) * 32);
  const BooleanCases cases = found.cases();
  for (std::uint32_t row = 0; row < all.inputs + 2 * all.outputs; ++row) {
    for (std::uint32_t c = 0; c < cases.count; ++c)
      set_bit(cases.input(row), c, bit(row, kept[c < kept.size() ? c : c % kept.size()]));
  }
  return found;
}

}  // namespace brood::detail
