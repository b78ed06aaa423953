// Finds a table's delimiter and header from its first records.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "records.hpp"
#include "source.hpp"

namespace brood::detail {

struct TableLayout {
  enum class Header : std::uint8_t { kPlain, kComment, kNone };

  char delimiter = 0;
  Header kind = Header::kPlain;
  /// Where the header, or else the first row, starts in the text.
  std::size_t header = 0;
  /// Where the rows start.
  std::size_t body = 0;
  /// Without a header, these are x0, x1 and so on.
  std::vector<std::string> names{};

  [[nodiscard]] TableRecords rows(const TableSource& source) const {
    TableRecords records(source, body, delimiter);
    if (kind != Header::kPlain) records.skip_comments();
    return records;
  }
};

/// Throws InputError if the table is empty, or if two delimiters fit equally well.
TableLayout find_layout(const TableSource& source);

}  // namespace brood::detail
