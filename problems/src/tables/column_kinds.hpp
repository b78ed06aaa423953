// Tells from its cells what a column holds. docs/columns.md has the rules.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "encoding.hpp"
#include "table_reader.hpp"

namespace brood::detail {

/// A column as it will be read, unless there is a reason to leave it out.
struct ColumnKind {
  InputColumn column;
  std::string_view left_out{};
};

/// For a column that holds_text(), or that the user calls `categorical`. Its categories are all
/// that occur. Throws InputError for a slip among numbers or dates.
ColumnKind kind_of_texts(const TableReader& table, std::size_t place, const Labels& texts,
                         bool categorical, DateOrder order);

/// Whether a column of that name could number the rows.
bool sounds_like_identifier(std::string_view name);
/// Whether it does, with these numbers.
bool is_identifier_column(std::string_view name, std::vector<double> numbers);

}  // namespace brood::detail
