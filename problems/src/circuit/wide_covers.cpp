#include "wide_covers.hpp"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <functional>

#include "boolean/sat.hpp"
#include "boolean/to_netlist.hpp"

namespace brood::detail {
namespace {

Cube cube_at(const Cover& table, std::uint32_t index) {
  Cube cube;
  for (const Literal literal : table.cube(index)) cube.push_back(signal_of(literal));
  std::ranges::sort(cube);
  return cube;
}

/// Widens cubes where the table lists what is OFF: a cube needs a literal against each of those.
class ListedOff {
 public:
  ListedOff(const Cover& table, std::span<const std::uint32_t> off)
      : count_(off.size()),
        excluded_(2 * (table.input_count() + 1), boost::dynamic_bitset<>(count_)) {
    for (std::size_t i = 0; i < count_; ++i) {
      for (const Literal literal : table.cube(off[i])) excluded_[(!signal_of(literal)).code].set(i);
    }
  }

  void widen(Cube& cube, double& work) const {
    boost::dynamic_bitset<> left(count_);
    left.set();
    Cube kept;
    while (left.any()) {
      work -= static_cast<double>(cube.size() * (40 + 2 * left.num_blocks()));
      const auto gain = [&](Signal literal) { return (excluded_[literal.code] & left).count(); };
      const auto best = std::ranges::max_element(cube, {}, gain);
      // An ON and an OFF cube may overlap where a don't-care covers both.
      if (best == cube.end() || gain(*best) == 0) return;
      kept.push_back(*best);
      left -= excluded_[best->code];
    }
    std::ranges::sort(kept);
    cube = kept;
  }

 private:
  std::size_t count_;
  /// For each literal, the OFF cubes that have its inverse.
  std::vector<boost::dynamic_bitset<>> excluded_;
};

/// Widens cubes where all that is not listed is OFF, by asking the SAT solver.
class UnlistedOff {
 public:
  UnlistedOff(const Cover& table, std::uint32_t output) : netlist_(table.input_count()) {
    const auto [target, care] = add_output(netlist_, table, output);
    solver_.require(netlist_.both(care, target ^ !table.inverted));
  }

  void widen(Cube& cube, double& work) {
    constexpr int kConflicts = 100;
    for (std::size_t i = cube.size(); i-- > 0 && work > 0;) {
      Cube wider = cube;
      wider.erase(wider.begin() + static_cast<std::ptrdiff_t>(i));
      work -= 20'000 + 100.0 * netlist_.wires();
      if (solver_.solve(wider, kConflicts) == Solver::Outcome::impossible) cube = wider;
    }
  }

 private:
  Netlist netlist_;
  Solver solver_{netlist_};
};

template <class Off>
Cubes widened(const Cubes& cubes, Off&& off, double work) {
  Cubes kept;
  for (Cube cube : cubes) {
    if (work > 0) {
      work -= 10 * static_cast<double>(kept.size());
      const auto covers = [&](const Cube& wide) { return std::ranges::includes(cube, wide); };
      if (std::ranges::any_of(kept, covers)) continue;
      off.widen(cube, work);
    }
    kept.push_back(std::move(cube));
  }
  return kept;
}

}  // namespace

std::vector<SumOfProducts> widened_covers(const Cover& table) {
  // In about nanoseconds, but the same on every machine.
  const double work = 1e9 / table.output_count();
  std::vector<SumOfProducts> covers;
  for (std::uint32_t output = 0; output < table.output_count(); ++output) {
    const Cover::Output& own = table.outputs[output];
    Cubes cubes;
    for (const std::uint32_t cube : own.on) cubes.push_back(cube_at(table, cube));
    if (table.lists_off) {
      cubes = widened(cubes, ListedOff(table, own.off), work);
    } else if (1e4 * static_cast<double>(literals_in(cubes) + own.dont_care.size()) < 10 * work) {
      cubes = widened(cubes, UnlistedOff(table, output), work);
    }
    covers.push_back({std::move(cubes), table.inverted});
  }
  return covers;
}

}  // namespace brood::detail
