#include "problems/src/reversi/game.hpp"
#include "support/catch.hpp"

namespace brood::test {
namespace {

using namespace detail::reversi;

/// The lines of play of `depth` moves, in which a pass is one.
std::uint64_t perft(const Position& position, int depth) {
  if (depth == 0) return 1;
  Squares moves = position.moves();
  if (moves == 0) return position.turned().moves() == 0 ? 1 : perft(position.turned(), depth - 1);
  std::uint64_t lines = 0;
  for (; moves != 0; moves &= moves - 1) {
    lines += perft(position.after(first_of(moves)).turned(), depth - 1);
  }
  return lines;
}

/// Walks from the square in each direction.
Squares plain_flips(const Position& position, int square) {
  const auto at = [](int row, int column) -> Squares {
    return row < 0 || row > 7 || column < 0 || column > 7 ? 0 : Squares{1} << (8 * row + column);
  };
  Squares flipped = 0;
  for (int way = 0; way < 9; ++way) {
    Squares line = 0;
    for (int length = 1; length < 8; ++length) {
      const Squares next =
          at(square / 8 + length * (way / 3 - 1), square % 8 + length * (way % 3 - 1));
      if ((next & position.own) != 0) flipped |= line;
      if ((next & position.other) == 0) break;
      line |= next;
    }
  }
  return flipped;
}

TEST_CASE("Reversi has the known perft counts", "[problems]") {
  std::vector<std::uint64_t> counts;
  for (int depth = 1; depth <= 6; ++depth) counts.push_back(perft(Position::start(), depth));
  CHECK(counts == std::vector<std::uint64_t>{4, 12, 56, 244, 1396, 8200});
}

TEST_CASE("Moves and flips are right at the edges too, and greed takes the most", "[problems]") {
  Rng rng(1);
  for (int trial = 0; trial < 300; ++trial) {
    Position position{};
    for (int square = 0; square < 64; ++square) {
      const std::uint32_t lot = rng.below(5);
      if (lot > 0) (lot == 1 ? position.own : position.other) |= Squares{1} << square;
    }
    Squares legal = 0;
    Squares greedy = 0;
    int most = 1;
    for (int square = 0; square < 64; ++square) {
      const Squares move = Squares{1} << square;
      if ((move & (position.own | position.other)) != 0) continue;
      const Squares flipped = plain_flips(position, square);
      REQUIRE(position.flips(move) == flipped);
      if (flipped != 0) legal |= move;
      if (count(flipped) > most) greedy = 0;
      if (count(flipped) >= most) greedy |= move;
      most = std::max(most, count(flipped));
    }
    REQUIRE(position.moves() == legal);
    REQUIRE(greediest(position, legal) == greedy);
  }
}

TEST_CASE("A game is played to its end, with either colour and the best-scored moves",
          "[problems]") {
  const Game game{.greedy = GENERATE(false, true), .opening = GENERATE(0, 8)};
  constexpr std::size_t kGames = 400;
  std::size_t first_to_move = 0;
  for (std::size_t seed = 0; seed < kGames; ++seed) {
    Rng rng(seed);
    Game::State state = game.reset(rng);
    first_to_move += count(state.position.own | state.position.other) == 4 + game.opening ? 1 : 0;
    Transition transition;
    while (!transition.terminated) {
      // The last move that is shown gets the highest score.
      const Squares moves = state.position.moves();
      REQUIRE(state.unscored == moves);
      for (int shown = 0; shown < count(moves); ++shown) {
        transition = game.step(state, {static_cast<float>(shown)}, rng);
      }
      REQUIRE((std::bit_floor(moves) & (state.position.own | state.position.other)) != 0);
    }
    REQUIRE((state.position.moves() | state.position.turned().moves()) == 0);
    REQUIRE(transition.reward == (count(state.position.own) > count(state.position.other) ? 1 : 0));
  }
  CHECK(plausible(first_to_move, kGames, 0.5));
}

}  // namespace
}  // namespace brood::test
