#include "grid_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace brood::detail {
namespace {

/// Asks whether to stop after each few hundredths of a second's work.
class StopPoll {
 public:
  explicit StopPoll(const ShouldStop& stop) : stop_(stop) {}

  void after(std::size_t cells) {
    constexpr std::size_t kCellsBetween = 1U << 22U;
    done_ += cells;
    if (done_ < kCellsBetween) return;
    done_ = 0;
    if (stop_ && stop_()) throw Interrupted();
  }

 private:
  const ShouldStop& stop_;
  std::size_t done_ = 0;
};

/// Calls `visit(move)` for each move that `action` can turn out as. They are equally likely.
template <class Visit>
void for_each_outcome(const Grid& grid, int cell, int action, Visit visit) {
  const int slip = grid.slippery ? 1 : 0;
  for (int turn = -slip; turn <= slip; ++turn)
    visit(grid.moves[cell * Grid::kActions + (action + turn + Grid::kActions) % Grid::kActions]);
}

/// The non-terminal cells that `policy` can reach, in the grid's order.
std::vector<int> reachable_cells(const Grid& grid, std::span<const int> policy) {
  std::vector<bool> seen(grid.cells.size(), policy.empty());
  std::vector<int> open(grid.starts.begin(), grid.starts.end());
  while (!open.empty()) {
    const int cell = open.back();
    open.pop_back();
    if (seen[cell]) continue;
    seen[cell] = true;
    for_each_outcome(grid, cell, policy[cell], [&](const Move& move) {
      if (!move.ends) open.push_back(move.next);
    });
  }
  std::vector<int> cells(grid.nonterminal.begin(), grid.nonterminal.end());
  std::erase_if(cells, [&](int cell) { return !seen[cell]; });
  return cells;
}

/// Value iteration in place, outwards from the goals, so that without slips one sweep finds the
/// optimum. A value here is the gain over walking for ever: where each step costs, the return
/// itself would lose a distant goal to rounding.
class ValueSweeps {
 public:
  ValueSweeps(const Grid& grid, std::span<const int> policy, double gamma)
      : grid_(grid),
        gamma_(gamma),
        for_ever_(grid.has_cliffs ? -1 / (1 - gamma) : 0),
        cells_(reachable_cells(grid, policy)),
        slot_of_(grid.cells.size(), kNothing),
        values_(kFirstCell + cells_.size()) {
    for (std::size_t i = 0; i < cells_.size(); ++i)
      slot_of_[cells_[i]] = static_cast<std::uint32_t>(kFirstCell + i);
    for (const int cell : cells_)
      exits_.push_back(exits_of(cell, policy.empty() ? kAny : policy[cell]));
    // A step that stays in place is solved for, so that walls do not slow the iteration.
    for (std::size_t stays = 0; stays < weights_.size(); ++stays) {
      const double outcomes = grid.slippery ? 3 : 1;
      weights_[stays] = gamma / (outcomes - gamma * static_cast<double>(stays));
    }
    values_[kGoal] = grid.has_cliffs ? -for_ever_ : 1 / gamma;
  }

  /// Returns whether the values have settled.
  bool sweep() {
    const double tolerance = std::max(1e-8 * (1 - gamma_), 1e-15);
    // A floor on the tolerance: agents cannot tell a smaller value from 0.
    const double least = grid_.has_cliffs ? 1e-12 : 1e-24;
    constexpr double kFall = -99;
    values_[kCliff] = kFall / gamma_ + values_[slot_of_[grid_.starts[0]]];
    bool moved = false;
    for (std::size_t i = 0; i < exits_.size(); ++i) {
      double value = best_at(exits_[i]).second;
      // Subnormal numbers are slow.
      if (std::abs(value) < 1e-290) value = 0;
      moved |= std::abs(value - values_[kFirstCell + i]) > tolerance * std::abs(value) + least;
      values_[kFirstCell + i] = value;
    }
    return !moved;
  }

  [[nodiscard]] std::size_t cells() const { return cells_.size(); }

  [[nodiscard]] GridValues result() const {
    double gain = 0;
    for (const int start : grid_.starts) gain += values_[slot_of_[start]];
    GridValues found{for_ever_ + gain / static_cast<double>(grid_.starts.size()), gain != 0,
                     std::vector<int>(grid_.cells.size())};
    for (std::size_t i = 0; i < cells_.size(); ++i)
      found.policy[cells_[i]] = best_at(exits_[i]).first;
    return found;
  }

 private:
  /// The slots of `values_`. Each holds what a step into it is worth, over gamma.
  enum Slot : std::uint8_t { kNothing, kGoal, kCliff, kFirstCell };
  static constexpr int kAny = -1;

  struct Exits {
    /// Where each action leads if it does not slip.
    std::array<std::uint32_t, Grid::kActions> slots;
    /// How many of its outcomes stay in place.
    std::array<std::uint8_t, Grid::kActions> stays;
    int action;
  };

  [[nodiscard]] Exits exits_of(int cell, int chosen) const {
    const auto slot = [&](const Move& move) -> std::uint32_t {
      if (move.reward < -1) return kCliff;
      if (grid_.cells[move.next] == Cell::goal) return kGoal;
      return move.next == cell ? std::uint32_t{kNothing} : slot_of_[move.next];
    };
    Exits exits{{}, {}, chosen};
    for (int action = 0; action < Grid::kActions; ++action) {
      exits.slots[action] = slot(grid_.moves[cell * Grid::kActions + action]);
      for_each_outcome(grid_, cell, action, [&](const Move& move) {
        if (move.next == cell && slot(move) == kNothing) ++exits.stays[action];
      });
    }
    return exits;
  }

  /// The action and its value.
  [[nodiscard]] std::pair<int, double> best_at(const Exits& exits) const {
    const auto worth = [&](int action) {
      const auto way = [&](int turn) {
        return values_[exits.slots[(action + turn) % Grid::kActions]];
      };
      return weights_[exits.stays[action]] * (grid_.slippery ? way(3) + way(0) + way(1) : way(0));
    };
    if (exits.action != kAny) return {exits.action, worth(exits.action)};
    const std::array worths{worth(0), worth(1), worth(2), worth(3)};
    const double most = std::ranges::max(worths);
    return {static_cast<int>(std::ranges::find(worths, most) - worths.begin()), most};
  }

  const Grid& grid_;
  double gamma_;
  double for_ever_;
  std::vector<int> cells_;
  std::vector<std::uint32_t> slot_of_;
  std::vector<double> values_;
  std::vector<Exits> exits_;
  std::array<double, Grid::kActions> weights_{};
};

}  // namespace

GridValues grid_values(const Grid& grid, std::span<const int> policy, double gamma,
                       const ShouldStop& stop) {
  // Gamma is a divisor, so it is kept above 0.
  constexpr double kMinGamma = 1e-100;
  ValueSweeps sweeps(grid, policy, std::max(gamma, kMinGamma));
  for (StopPoll poll(stop); !sweeps.sweep();) poll.after(sweeps.cells());
  return sweeps.result();
}

double goal_chance(const Grid& grid, std::span<const int> policy, const ShouldStop& stop) {
  // Follows the walkers step by step, as each cell's share of them.
  constexpr double kNobody = 1e-16;
  std::vector<std::pair<int, double>> walkers;
  for (const int start : grid.starts)
    walkers.emplace_back(start, 1 / static_cast<double>(grid.starts.size()));
  std::vector<double> shares(grid.cells.size());
  std::vector<int> reached;
  double arrived = 0;
  StopPoll poll(stop);
  for (int step = 0; step < grid.max_steps && !walkers.empty(); ++step) {
    for (const auto& [cell, share] : walkers) {
      for_each_outcome(grid, cell, policy[cell],
                       [&, part = share / (grid.slippery ? 3 : 1)](const Move& move) {
                         if (grid.cells[move.next] == Cell::goal) arrived += part;
                         if (move.ends) return;
                         if (shares[move.next] == 0) reached.push_back(move.next);
                         shares[move.next] += part;
                       });
    }
    poll.after(walkers.size());
    walkers.clear();
    for (const int cell : reached) {
      if (const double share = std::exchange(shares[cell], 0); share > kNobody)
        walkers.emplace_back(cell, share);
    }
    reached.clear();
  }
  return arrived;
}

}  // namespace brood::detail
