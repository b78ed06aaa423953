#include "starts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <brood/circuits.hpp>

#include "boolean/to_netlist.hpp"
#include "boolean/verifier.hpp"
#include "equivalence.hpp"
#include "expansions.hpp"
#include "wide_covers.hpp"

namespace brood::detail {
namespace {

/// Adds the factored circuit of `covers`, and the shallow one if depth matters.
void add_cover_starts(std::vector<Netlist>& starts, const std::vector<SumOfProducts>& covers,
                      std::uint32_t inputs, bool depth_matters) {
  for (const bool balanced : {false, true}) {
    if (balanced && !depth_matters) continue;
    Netlist circuit(inputs);
    for (const auto& [cubes, inverted] : covers)
      circuit.outputs.push_back(
          (balanced ? add_balanced(circuit, cubes) : add_factored(circuit, cubes)) ^ inverted);
    if (!passes_the_limit(circuit)) starts.push_back(std::move(circuit));
  }
}

std::vector<Netlist> narrow_starts(const std::vector<OnOff>& outputs, bool xors,
                                   bool depth_matters) {
  std::vector<Netlist> starts = good_expansions(outputs, xors);
  // A cover with many more cubes than an expansion has gates could not compete, but in depth.
  std::size_t cubes_left = 1U << 16U;
  for (const Netlist& start : starts) {
    if (!depth_matters) cubes_left = std::min(cubes_left, 4 * (start.size() + outputs.size()));
  }
  std::vector<SumOfProducts> covers;
  for (const OnOff& output : outputs) {
    std::optional<SumOfProducts> cover = short_cover(output, cubes_left);
    if (!cover) return starts;
    cubes_left -= cover->cubes.size();
    covers.push_back(*std::move(cover));
  }
  add_cover_starts(starts, covers, outputs[0].on.inputs(), depth_matters);
  return starts;
}

/// The table's rows as they stand, which is what a proof compares with.
std::vector<Netlist> plain_start(const Cover& table) {
  Netlist circuit(table.input_count());
  try {
    for (std::uint32_t i = 0; i < table.output_count(); ++i) {
      circuit.outputs.push_back(
          add_output(circuit, table, i, [&] { return passes_the_limit(circuit); }).target);
    }
  } catch (const Interrupted&) {
    return {};
  }
  return {circuit};
}

std::vector<Netlist> table_starts(const Cover& table, bool xors, bool depth_matters) {
  if (const std::vector<OnOff> outputs = tabulate(table); !outputs.empty())
    return narrow_starts(outputs, xors, depth_matters);
  const bool needs_solver = !can_try_every_case(table);
  std::size_t literals = 0;
  for (const Cover::Output& output : table.outputs) {
    for (const std::uint32_t cube : output.on) literals += table.cube(cube).size();
  }
  // A solver takes each literal as a gate, however well they factor.
  if (literals > std::size_t{needs_solver ? 1U : 4U} * Circuits::kMaxGates) return {};
  std::vector<Netlist> starts;
  add_cover_starts(starts, widened_covers(table), table.input_count(), depth_matters);
  if (!needs_solver) return starts;
  // A run waits for its first proof, so that must be known to end.
  std::erase_if(starts, [&](const Netlist& start) {
    return !find_miss(start.compacted(xors), table, true).impossible();
  });
  return starts.empty() ? plain_start(table) : starts;
}

}  // namespace

std::vector<Netlist> make_starts(const Specification& specification, bool xors, bool depth_matters,
                                 std::uint32_t max_gates) {
  std::vector<Netlist> starts;
  if (specification.table) starts = table_starts(*specification.table, xors, depth_matters);
  if (specification.given) starts.insert(starts.begin(), *specification.given);
  for (Netlist& start : starts) start = start.compacted(xors);
  std::ranges::stable_sort(starts, {}, &Netlist::wires);
  if (starts.empty()) {
    throw InputError(fmt::format(
        "a first circuit for this table would pass the limit of {} gates; use --genome tree",
        Circuits::kMaxGates));
  }
  const std::uint32_t least = starts.front().size();
  if (least > max_gates) {
    throw InputError(
        fmt::format("the smallest circuit to start from has {} gates, and --max-gates allows {}",
                    least, max_gates));
  }
  std::erase_if(starts, [&](const Netlist& start) { return start.size() > max_gates; });
  const Netlist shallowest = *std::ranges::min_element(starts, {}, &Netlist::depth);
  const auto far_larger = [least](const Netlist& start) { return start.size() > 2 * least + 16; };
  std::erase_if(starts, far_larger);
  if (depth_matters && far_larger(shallowest)) starts.push_back(shallowest);
  return starts;
}

Signal add_small_cover(Netlist& circuit, const Cubes& cubes, std::span<const Signal> operands) {
  const auto inputs = static_cast<std::uint32_t>(operands.size());
  if (inputs == 0) return cubes.empty() ? Netlist::kFalse : Netlist::kTrue;
  Netlist best(inputs);
  best.outputs = {add_factored(best, cubes)};
  // Tools write a small gate or a lookup table as its cases, which factor badly.
  constexpr std::uint32_t kMaxTabulated = 6;
  if (inputs <= kMaxTabulated && best.size() >= inputs) {
    const OnOff function = tabulate(best).front();
    std::vector<Split> splits(inputs);
    for (std::uint32_t input = 0; input < inputs; ++input) splits[input].input = input;
    std::vector<Netlist> others;
    if (const auto cover = short_cover(function, 1U << inputs))
      add_cover_starts(others, {*cover}, inputs, false);
    if (const auto expansion = expand({function}, splits, true, Circuits::kMaxGates).circuit)
      others.push_back(*expansion);
    const auto cost = [](const Netlist& part) {
      return std::pair(part.compacted(false).size(), part.size());
    };
    for (const Netlist& other : others) {
      if (cost(other) < cost(best)) best = other;
    }
  }
  return circuit.add(best, operands).front();
}

}  // namespace brood::detail
