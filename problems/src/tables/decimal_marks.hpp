// Tells from a table's other numbers whether 1,234 and 1.234 hold decimals or thousands.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "numerals.hpp"

namespace brood::detail {

/// The decimal marks that a table's columns of numbers show beyond doubt.
struct MarksInUse {
  bool points = false;
  bool commas = false;
};

class DecimalMarks {
 public:
  DecimalMarks() = default;
  DecimalMarks(std::size_t columns, char delimiter) : columns_(columns), delimiter_(delimiter) {}

  /// Call it for each cell in the file's order, and then conclude() once. A file that shows no
  /// mark of its own is taken to have those of `precedent`.
  void observe(std::size_t column, std::string_view cell);
  void conclude(MarksInUse precedent);

  /// The first decimal mark that a column shows beyond doubt, or 0.
  [[nodiscard]] char shown_by(std::size_t column) const { return columns_[column].first_mark; }
  /// Whether a cell is neither a number nor a gap.
  [[nodiscard]] bool holds_text(std::size_t column) const { return columns_[column].text; }
  [[nodiscard]] MarksInUse in_use() const { return in_use_; }
  /// The right reading of an ambiguous numeral; nothing if the file does not tell.
  [[nodiscard]] std::optional<Numeral> settle(std::size_t column, const Numeral& numeral) const;

 private:
  struct Evidence {
    char first_mark = 0;
    bool text = false;
    bool both_marks = false;
  };

  std::vector<Evidence> columns_;
  char delimiter_ = 0;
  MarksInUse in_use_;
};

}  // namespace brood::detail
