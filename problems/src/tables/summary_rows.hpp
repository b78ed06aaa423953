// Tells the totals and means at the foot of a table from its data.
#pragma once

#include <cstddef>
#include <optional>

#include "decimal_marks.hpp"
#include "layout.hpp"
#include "source.hpp"

namespace brood::detail {

struct SummaryRows {
  /// The last rows that are summaries beyond doubt, and where they start in the text.
  std::size_t count = 0;
  std::size_t start = 0;
  /// Where a row starts that looks like one, but may be data.
  std::optional<std::size_t> doubtful{};
};

SummaryRows find_summary_rows(const TableSource& source, const TableLayout& layout,
                              MarksInUse precedent);

}  // namespace brood::detail
