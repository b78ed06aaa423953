#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <brood/model.hpp>

#include "grid_map.hpp"

namespace brood::detail {

/// The greedy policy of a table that has a value for each state and action.
class QTableModel final : public Model {
 public:
  /// `map` is that of a grid world.
  QTableModel(std::vector<float> values, std::uint32_t actions, std::optional<GridMap> map);
  explicit QTableModel(const Archive& champion);

  [[nodiscard]] std::vector<std::string> formats() const override { return {"text", "csv"}; }
  std::string export_as(std::string_view format) override;
  std::vector<Figure> figures() override;
  void save(Archive& archive) const override;

 private:
  [[nodiscard]] float value_of(std::size_t state) const {
    return values_[state * actions_ + policy_[state]];
  }

  std::vector<float> values_;
  std::uint32_t actions_;
  std::optional<GridMap> map_;
  std::vector<int> policy_;
};

/// The best action in each state; of equals, the first.
std::vector<int> greedy_policy(std::span<const float> values, std::uint32_t actions);
/// The map, with an arrow in each cell where a walker can stand.
std::string draw_policy(const GridMap& map, std::span<const int> policy);

}  // namespace brood::detail
