#include "q_table_model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace brood::detail {
namespace {

std::vector<std::string> policy_marks(const GridMap& map, std::span<const int> policy) {
  constexpr std::array kArrows{"←", "↓", "→", "↑"};
  const bool has_cliffs = map.has_cliffs();
  std::vector<std::string> marks(map.cells.size());
  for (std::size_t cell = 0; cell < marks.size(); ++cell)
    marks[cell] = map.cells[cell] == Cell::wall ? '#' : static_cast<char>(map.cells[cell]);
  for (const int cell : map.nonterminal) marks[cell] = kArrows.at(way_of(policy[cell], has_cliffs));
  return marks;
}

std::vector<float> values_in(const Archive& champion) {
  const std::span values = champion.array<float>("champion.state.values");
  return {values.begin(), values.end()};
}

std::optional<GridMap> map_in(const Archive& champion) {
  if (!champion.has("map")) return std::nullopt;
  return parse_map(champion.text("map"), "the champion's map");
}

}  // namespace

std::vector<int> greedy_policy(std::span<const float> values, std::uint32_t actions) {
  std::vector<int> policy(values.size() / actions);
  for (std::size_t state = 0; state < policy.size(); ++state) {
    const std::span row = rows(values, actions)[state];
    policy[state] = static_cast<int>(std::ranges::max_element(row) - row.begin());
  }
  return policy;
}

std::string draw_policy(const GridMap& map, std::span<const int> policy) {
  std::string text;
  for (int cell = 0; const std::string& mark : policy_marks(map, policy))
    text += mark + (++cell % map.width == 0 ? '\n' : ' ');
  return text;
}

QTableModel::QTableModel(std::vector<float> values, std::uint32_t actions,
                         std::optional<GridMap> map)
    : values_(std::move(values)), actions_(actions), map_(std::move(map)) {
  require(actions_ > 0 && (!map_ || (actions_ == Grid::kActions &&
                                     values_.size() == map_->cells.size() * actions_)),
          "the champion's file is damaged");
  policy_ = greedy_policy(values_, actions_);
}

QTableModel::QTableModel(const Archive& champion)
    : QTableModel(values_in(champion), champion.get<std::uint32_t>("actions"), map_in(champion)) {}

void QTableModel::save(Archive& archive) const {
  if (map_) archive.put("map", map_->text());
  archive.put("actions", actions_);
}

std::string QTableModel::export_as(std::string_view format) {
  const bool csv = format == "csv";
  if (!csv && map_) return draw_policy(*map_, policy_);
  std::string text = csv ? "state,action,value\n" : "";
  for (std::size_t state = 0; state < policy_.size(); ++state) {
    text += fmt::format(fmt::runtime(csv ? "{},{},{}\n" : "state {}: action {}, worth {}\n"), state,
                        policy_[state], value_of(state));
  }
  return text;
}

std::vector<Figure> QTableModel::figures() {
  if (!map_) return {};
  HeatMap heat{static_cast<std::size_t>(map_->width), std::vector<double>(policy_.size(), NAN),
               policy_marks(*map_, policy_)};
  for (const int cell : map_->nonterminal) heat.values[cell] = value_of(cell);
  return {{"The greedy policy, over the values that it has learnt", std::move(heat)}};
}

}  // namespace brood::detail
