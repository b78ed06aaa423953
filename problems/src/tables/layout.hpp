// Finds a table's delimiter and header from its first records.
#pragma once

#include <cstddef>

#include "source.hpp"

namespace brood::detail {

struct TableLayout {
  char delimiter = 0;
  /// Where the header starts in the text.
  std::size_t header = 0;
  /// Whether rows start with a cell that the header leaves out, as R's write.table does.
  bool row_names = false;
};

/// Throws InputError if there is no header, or if two delimiters fit equally well.
TableLayout find_layout(const TableSource& source);

}  // namespace brood::detail
