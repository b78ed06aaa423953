#include "grid_map.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

bool is_ground(Cell cell) { return cell == Cell::start || cell == Cell::frozen; }

/// The cells `distance` away in a straight line.
std::vector<int> neighbours(const GridMap& map, int cell, int distance) {
  std::vector<int> found;
  if (cell % map.width >= distance) found.push_back(cell - distance);
  if (cell % map.width + distance < map.width) found.push_back(cell + distance);
  if (cell >= distance * map.width) found.push_back(cell - distance * map.width);
  if (cell + distance * map.width < std::ssize(map.cells))
    found.push_back(cell + distance * map.width);
  return found;
}

std::vector<int> all_of(const GridMap& map, Cell kind) {
  std::vector<int> found;
  for (int cell = 0; cell < std::ssize(map.cells); ++cell) {
    if (map.cells[cell] == kind) found.push_back(cell);
  }
  return found;
}

/// Spreads from the goals over the ground, and returns each cell's steps to one, or 0 for no way.
std::vector<int> find_nonterminal(GridMap& map) {
  std::vector<int> steps(map.cells.size());
  const auto spread = [&](int from) {
    for (const int cell : neighbours(map, from, 1)) {
      if (steps[cell] > 0 || !is_ground(map.cells[cell])) continue;
      steps[cell] = steps[from] + 1;
      map.nonterminal.push_back(cell);
    }
  };
  for (const int goal : all_of(map, Cell::goal)) spread(goal);
  for (std::size_t next = 0; next < map.nonterminal.size();) spread(map.nonterminal[next++]);
  for (const int start : map.starts) map.longest_way = std::max(map.longest_way, steps[start]);
  return steps;
}

class MapReader {
 public:
  explicit MapReader(std::string file) : file_(std::move(file)) {}

  GridMap read(std::string_view text) {
    for (Lines lines(text); const auto line = lines.next();) {
      const std::string_view row = trim(*line);
      if (!row.empty())
        add_row(row, {lines.number(), static_cast<std::size_t>(row.data() - line->data())});
    }
    if (rows_.empty()) throw InputError(file_ + ": the map is empty");
    map_.starts = all_of(map_, Cell::start);
    const std::vector<int> goals = all_of(map_, Cell::goal);
    if (map_.starts.empty()) throw InputError(file_ + ": the map has no start, S");
    if (goals.empty()) throw InputError(file_ + ": the map has no goal, G");
    if (const auto holes = all_of(map_, Cell::hole); !holes.empty() && map_.has_cliffs()) {
      fail(holes.front(),
           "a map with cliffs may have no holes, since every step costs and a hole would be a way "
           "out");
    }
    const std::vector<int> steps = find_nonterminal(map_);
    for (const int start : map_.starts) {
      if (steps[start] == 0)
        fail(start, fmt::format("no path leads from this start to a goal, such as the one at {}",
                                place_of(goals.front())));
    }
    return std::move(map_);
  }

 private:
  struct Row {
    std::size_t line;
    std::size_t indent;
  };

  void add_row(std::string_view row, Row place) {
    const auto fail_here = [&](std::size_t at, const std::string& fault) {
      throw InputError(
          fmt::format("{}:{}: column {}: {}", file_, place.line, place.indent + at + 1, fault));
    };
    if (const std::size_t at = row.find_first_not_of("SFHGCW#"); at != std::string_view::npos) {
      // The bytes of one character of UTF-8 stay together.
      std::size_t end = at + 1;
      while (end < row.size() && (static_cast<unsigned char>(row[end]) & 0xC0U) == 0x80) ++end;
      fail_here(
          at,
          fmt::format(
              "{} is not S (start), F (frozen), H (hole), G (goal), C (cliff), or W or # (wall)",
              quote(row.substr(at, end - at))));
    }
    if (row.size() > kMaxMapSide || rows_.size() == kMaxMapSide) {
      fail_here(row.size() > kMaxMapSide ? kMaxMapSide : 0,
                fmt::format("a map has at most {} rows and as many columns", kMaxMapSide));
    }
    if (rows_.empty()) map_.width = static_cast<int>(row.size());
    if (std::ssize(row) != map_.width) {
      fail_here(std::min<std::size_t>(row.size(), map_.width),
                fmt::format("this row has {} cells, and the first has {}", row.size(), map_.width));
    }
    rows_.push_back(place);
    for (const char letter : row)
      map_.cells.push_back(letter == '#' ? Cell::wall : static_cast<Cell>(letter));
  }

  [[nodiscard]] std::size_t column_of(int cell) const {
    return rows_[cell / map_.width].indent + cell % map_.width + 1;
  }
  [[nodiscard]] std::string place_of(int cell) const {
    return fmt::format("line {}, column {}", rows_[cell / map_.width].line, column_of(cell));
  }
  [[noreturn]] void fail(int cell, const std::string& fault) const {
    throw InputError(fmt::format("{}:{}: column {}: {}", file_, rows_[cell / map_.width].line,
                                 column_of(cell), fault));
  }

  std::string file_;
  GridMap map_;
  std::vector<Row> rows_;
};

}  // namespace

std::string GridMap::text() const {
  std::string rows;
  for (int cell = 0; cell < std::ssize(cells); ++cell) {
    rows += static_cast<char>(cells[cell]);
    if ((cell + 1) % width == 0) rows += '\n';
  }
  return rows;
}

bool GridMap::has_cliffs() const { return std::ranges::count(cells, Cell::cliff) > 0; }

std::vector<Move> GridMap::moves() const {
  const bool cliffs = has_cliffs();
  const auto move_from = [&](int from, int way) -> Move {
    const int across = way % 2 == 0 ? way - 1 : 0;
    const int column = from % width + across;
    const int to = from + (way % 2 == 0 ? across : (2 - way) * width);
    const bool inside = column >= 0 && column < width && to >= 0 && to < std::ssize(cells);
    const Cell cell = inside ? cells[to] : Cell::wall;
    if (cell == Cell::cliff) return {starts.front(), -100, false};
    const std::int16_t prize = cell == Cell::goal ? 1 : 0;
    return {cell == Cell::wall ? from : to, cliffs ? std::int16_t{-1} : prize,
            cell == Cell::goal || cell == Cell::hole};
  };
  std::vector<Move> all(cells.size() * Grid::kActions);
  for (int i = 0; i < std::ssize(all); ++i)
    all[i] = move_from(i / Grid::kActions, way_of(i % Grid::kActions, cliffs));
  return all;
}

GridMap parse_map(std::string_view text, const std::string& file) {
  return MapReader(file).read(text);
}

GridMap read_map(const Source& source) {
  constexpr std::size_t kMaxBytes = 1U << 24U;
  return parse_map(source.text(kMaxBytes), source.path().string());
}

GridMap generate_maze(int side, Rng rng) {
  GridMap map{side, std::vector(static_cast<std::size_t>(side) * side, Cell::wall), {0}, {}};
  map.cells.front() = Cell::start;
  // Depth first, over the cells in even rows and columns.
  for (std::vector path{0}; !path.empty();) {
    std::vector<int> closed = neighbours(map, path.back(), 2);
    std::erase_if(closed, [&map](int cell) { return map.cells[cell] != Cell::wall; });
    if (closed.empty()) {
      path.pop_back();
      continue;
    }
    const int next = closed[rng.below(static_cast<std::uint32_t>(closed.size()))];
    map.cells[next] = map.cells[(path.back() + next) / 2] = Cell::frozen;
    path.push_back(next);
  }
  map.cells.back() = Cell::goal;
  find_nonterminal(map);
  return map;
}

}  // namespace brood::detail
