// The rules of grid worlds: those of Gymnasium's FrozenLake and CliffWalking, with walls.
#pragma once

#include <cstdint>

#include <brood/data.hpp>
#include <brood/rng.hpp>
#include <brood/transition.hpp>

namespace brood::detail {

/// Each is its letter in a map.
enum class Cell : char {
  start = 'S',
  frozen = 'F',
  hole = 'H',
  goal = 'G',
  cliff = 'C',
  wall = 'W'
};

/// 0 is left, 1 down, 2 right and 3 up. CliffWalking numbers its actions the other way round.
constexpr int way_of(int action, bool has_cliffs) { return has_cliffs ? 3 - action : action; }

/// Where a step that does not slip leads.
struct alignas(8) Move {
  int next;
  std::int16_t reward;
  bool ends;
};

struct Grid {
  /// The cell, counted row after row.
  using State = int;
  static constexpr int kActions = 4;

  Array<Cell> cells;
  /// For each cell and action.
  Array<Move> moves;
  Array<int> starts;
  /// The cells in which a walker can stand and act, nearest to a goal first.
  Array<int> nonterminal;
  int width = 0;
  int max_steps = 0;
  /// Then a step goes the way that was meant, or to either side, each as often.
  bool slippery = false;
  bool has_cliffs = false;

  [[nodiscard]] BROOD_HD int states() const { return static_cast<int>(cells.size()); }
  [[nodiscard]] BROOD_HD int number(State state) const { return state; }
  BROOD_HD State reset(Rng& rng) const { return any_of(starts, rng); }
  BROOD_HD State any_state(Rng& rng) const { return any_of(nonterminal, rng); }

  BROOD_HD Transition step(State& state, int action, Rng& rng) const {
    if (slippery) action = static_cast<int>((action + 3 + rng.below(3)) % kActions);
    const Move move = moves[state * kActions + action];
    state = move.next;
    return {static_cast<float>(move.reward), move.ends};
  }

 private:
  BROOD_HD static State any_of(const Array<int>& list, Rng& rng) {
    return list[rng.below(static_cast<std::uint32_t>(list.size()))];
  }
};

}  // namespace brood::detail
