// How a table's columns become the numbers that a model computes with. A cell first becomes a
// value: a number, a date's days since 1970, or a category's place in its column's list. A gap, and
// a category that is not listed, are NaN. Values then become features.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <brood/archive.hpp>
#include <brood/buffer.hpp>

#include "dates.hpp"

namespace brood::detail {

struct InputColumn {
  /// Their values are stored.
  enum class Kind : std::uint8_t { number, date, category };

  std::string name;
  Kind kind = Kind::number;
  /// The value that a gap in numbers or dates gets. With NaN it stays a gap.
  double fill = NAN;
  /// Whether the training table had any.
  bool had_gaps = false;
  /// A date's feature is its days since this one.
  double origin = 0;
  DateOrder order = DateOrder::unknown;
  /// Each has an indicator.
  std::vector<std::string> categories{};
  bool case_matters = false;

  /// What becomes of a value that is NaN, for people.
  [[nodiscard]] std::string gap_rule() const;
};

struct TableRows {
  std::vector<double> cells;
  std::size_t width = 1;
  /// Empty, or one for each row.
  std::vector<double> weights{};

  [[nodiscard]] Rows<double> view() { return rows(std::span(cells), width); }
  [[nodiscard]] Rows<const double> view() const { return rows(std::span(cells), width); }
};

class TableEncoding {
 public:
  struct Feature {
    std::size_t column;
    /// For an indicator.
    std::size_t category;
  };

  TableEncoding() = default;
  explicit TableEncoding(std::vector<InputColumn> columns);
  /// Of numbers that stay as they are.
  static TableEncoding plain(const std::vector<std::string>& names);

  [[nodiscard]] const std::vector<InputColumn>& columns() const { return columns_; }
  [[nodiscard]] std::vector<std::string> column_names() const;
  [[nodiscard]] const std::vector<Feature>& features() const { return features_; }
  /// As in mass, [sex = "male"] and [hatched - 2007-01-01].
  [[nodiscard]] std::vector<std::string> feature_names() const;
  /// 0, 1 and so on.
  [[nodiscard]] std::vector<std::size_t> all_features() const;
  /// The columns that they come from, in order.
  [[nodiscard]] std::vector<std::size_t> columns_of(std::span<const std::size_t> features) const;
  [[nodiscard]] bool has(InputColumn::Kind kind) const;

  /// Replaces the values that start each row with their features.
  void apply(TableRows& table) const;

  void save(Archive& archive) const;
  static TableEncoding load(const Archive& archive);

 private:
  std::vector<InputColumn> columns_;
  std::vector<Feature> features_;
};

}  // namespace brood::detail
