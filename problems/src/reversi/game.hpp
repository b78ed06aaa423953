// A game of Reversi as an environment. A step shows the network the board after one legal move, and
// its output is that move's score. Once all are scored, the best is played and the opponent
// replies.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <brood/rng.hpp>
#include <brood/transition.hpp>

#include "rules.hpp"

namespace brood::detail::reversi {

/// The network's inputs: 1 for its own disc, -1 for the opponent's, and 0 for an empty square.
struct Board {
  Position position;

  BROOD_HD static constexpr std::size_t size() { return 64; }
  BROOD_HD float operator[](std::size_t square) const {
    return static_cast<float>(static_cast<int>(position.own >> square & 1U) -
                              static_cast<int>(position.other >> square & 1U));
  }
};

BROOD_HD inline Squares any_of(Squares moves, Rng& rng) {
  for (std::uint32_t skipped = rng.below(count(moves)); skipped > 0; --skipped) moves &= moves - 1;
  return first_of(moves);
}

/// The moves that turn over the most discs.
BROOD_HD inline Squares greediest(const Position& position, Squares moves) {
  Squares best = 0;
  int most = 0;
  for (; moves != 0; moves &= moves - 1) {
    const int flipped = count(position.flips(first_of(moves)));
    if (flipped > most) best = 0;
    if (flipped < most) continue;
    best |= first_of(moves);
    most = flipped;
  }
  return best;
}

struct Game {
  struct State {
    /// The network has the turn.
    Position position;
    /// The first of these is being shown.
    Squares unscored;
    Squares best;
    float best_score;
  };
  static constexpr int kActions = 1;
  /// No game comes near it.
  static constexpr int max_steps = 64 * 64;

  bool greedy = true;
  /// Random moves that a game starts with.
  int opening = 0;
  /// Unless 0, the reward rises evenly from a loss by this many discs to a win by as many.
  int softness = 0;

  BROOD_HD State reset(Rng& rng) const {
    State state{};
    while (state.unscored == 0) {  // An opening can end the game.
      Position position = Position::start();
      for (int ply = 0; ply < opening; ++ply) {
        const Squares moves = position.moves();
        position = (moves == 0 ? position : position.after(any_of(moves, rng))).turned();
      }
      const bool has_turn = rng.bits() % 2 == 0 && position.moves() != 0;
      state = has_turn ? State{position, position.moves(), 0, 0} : reply(position.turned(), rng);
    }
    return state;
  }

  BROOD_HD Board observe(const State& s) const { return {s.position.after(first_of(s.unscored))}; }

  /// The reward is 1 for a win.
  BROOD_HD Transition step(State& s, std::array<float, 1> score, Rng& rng) const {
    if (s.best == 0 || score[0] > s.best_score) {
      s.best = first_of(s.unscored);
      s.best_score = score[0];
    }
    s.unscored &= s.unscored - 1;
    if (s.unscored == 0) s = reply(s.position.after(s.best), rng);
    if (s.unscored != 0) return {};
    const int lead = count(s.position.own) - count(s.position.other);
    if (softness == 0) return {lead > 0 ? 1.F : 0.F, true};
    const int held = std::min(std::max(lead, -softness), +softness);
    return {static_cast<float>(held + softness) / static_cast<float>(2 * softness), true};
  }

 private:
  /// The opponent moves until the network can, or neither can.
  BROOD_HD State reply(Position position, Rng& rng) const {
    while (true) {
      const Position theirs = position.turned();
      const Squares replies = theirs.moves();
      if (replies != 0) {
        position =
            theirs.after(any_of(greedy ? greediest(theirs, replies) : replies, rng)).turned();
      }
      const Squares moves = position.moves();
      if (moves != 0 || replies == 0) return {position, moves, 0, 0};
    }
  }
};

}  // namespace brood::detail::reversi
