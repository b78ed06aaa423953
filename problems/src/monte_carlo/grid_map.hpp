// Maps of grid worlds: read, generated and checked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <brood/source.hpp>

#include "grid.hpp"

namespace brood::detail {

inline constexpr int kMaxMapSide = 1024;

struct GridMap {
  int width = 0;
  std::vector<Cell> cells;
  std::vector<int> starts;
  /// As in Grid.
  std::vector<int> nonterminal;
  /// The steps from the farthest start to a goal, without slips.
  int longest_way = 0;

  /// As parse_map() reads it.
  [[nodiscard]] std::string text() const;
  /// Then CliffWalking's rewards and numbering of actions hold.
  [[nodiscard]] bool has_cliffs() const;
  /// As in Grid.
  [[nodiscard]] std::vector<Move> moves() const;
};

/// Throws InputError, naming `file` and the place, unless each start leads to a goal.
GridMap parse_map(std::string_view text, const std::string& file);
GridMap read_map(const Source& source);

/// Has one path between any two cells, from the top left to the bottom right corner. `side` is odd.
GridMap generate_maze(int side, Rng rng);

}  // namespace brood::detail
