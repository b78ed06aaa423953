#include "rare_sides.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "sat.hpp"
#include "to_netlist.hpp"

namespace brood::detail {
namespace {

/// Expands an OFF case into a cube, keeping only the literals that keep it out of the output's
/// other cubes.
std::vector<Literal> widen(const Cover& table, const Cover::Output& output, const Case& off) {
  std::vector<bool> kept(off.size());
  std::vector<Literal> literals;
  const auto violated = [&](Literal literal) { return off[literal.input] != (literal.value != 0); };
  for (const auto* cover : {&output.on, &output.dont_care}) {
    for (const std::uint32_t index : *cover) {
      const auto cube = table.cube(index);
      if (std::ranges::any_of(cube, [&](Literal l) { return kept[l.input] && violated(l); }))
        continue;
      const std::size_t input = std::ranges::find_if(cube, violated)->input;
      kept[input] = true;
      literals.emplace_back(input, off[input]);
    }
  }
  return literals;
}

/// Finds a few cubes of the output's implicit OFF set, each with a case that no earlier one has.
std::vector<std::uint32_t> find_off_cubes(Cover& table, std::uint32_t output,
                                          const ShouldStop& spent) {
  constexpr std::size_t kMaxCubes = 16;
  constexpr int kMaxConflicts = 10'000;
  Netlist netlist(table.input_count());
  const auto [target, care] = add_output(netlist, table, output);
  Signal unseen = netlist.both(care, table.inverted ? target : !target);
  std::vector<std::uint32_t> cubes;
  while (cubes.size() < kMaxCubes) {
    const Answer answer = satisfy(netlist, unseen, {kMaxConflicts, [&spent] { return spent(); }});
    if (!answer.example) break;
    cubes.push_back(table.add_cube(widen(table, table.outputs[output], *answer.example)));
    unseen = netlist.both(unseen, !add_cube(netlist, table.cube(cubes.back())));
  }
  return cubes;
}

std::size_t literals_of(const Cover& table, const Cover::Output& output) {
  std::size_t count = 0;
  for (const auto* cover : {&output.on, &output.dont_care}) {
    for (const std::uint32_t cube : *cover) count += table.cube(cube).size();
  }
  return count;
}

}  // namespace

std::vector<std::vector<std::uint32_t>> find_rare_sides(Cover& table, const BooleanCases& probe) {
  const std::uint32_t rare = probe.count / 32;
  // All outputs share one bound, which keeps the set-up short. Failed proofs find the rest later.
  constexpr std::size_t kMaxSteps = 10'000;
  constexpr std::size_t kMaxLiterals = 200'000;
  const ShouldStop spent = after_asking(kMaxSteps);
  std::vector<std::vector<std::uint32_t>> sides;
  for (std::uint32_t output = 0; output < probe.outputs; ++output) {
    std::uint32_t on = 0;
    std::uint32_t off = 0;
    for (std::uint32_t word = 0; word < probe.used_words(); ++word) {
      on += std::popcount(probe.care(output)[word] & probe.target(output)[word]);
      off += std::popcount(probe.care(output)[word] & ~probe.target(output)[word]);
    }
    if (table.inverted) std::swap(on, off);
    if (on < rare) sides.push_back(table.outputs[output].on);
    if (off >= rare) continue;
    if (table.lists_off) {
      sides.push_back(table.outputs[output].off);
    } else if (literals_of(table, table.outputs[output]) < kMaxLiterals && !spent()) {
      sides.push_back(find_off_cubes(table, output, spent));
    }
  }
  std::erase_if(sides, [](const auto& side) { return side.empty(); });
  return sides;
}

}  // namespace brood::detail
