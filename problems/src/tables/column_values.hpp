// Reads cells as the values that encoding.hpp describes.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "encoding.hpp"
#include "table_reader.hpp"

namespace brood::detail {

/// The cells of numbers that are let through: all finite, missing ones too, or infinite ones too.
enum class Gaps : std::uint8_t { none, missing, any };

/// A row of values for each of the table's, with 0 for the `columns` that are not `wanted`. Throws
/// InputError for a cell that is not of its column's kind.
std::vector<double> read_values(const TableReader& table, std::span<const InputColumn> columns,
                                std::span<const std::size_t> wanted, Gaps gaps);

/// The one order that suits all `dates` of that column, or else `precedent`. Throws InputError for
/// a cell that is no date, or whose day and month could be swapped.
DateOrder order_of(const TableReader& table, std::size_t column, const Labels& dates,
                   DateOrder precedent);

/// Equal for the spellings of one category: 1 and 1.0, and unless `case_matters` "New York" and
/// "new york".
std::u32string category_key(std::string_view text, bool case_matters);

/// The first row that has `texts.names[index]`.
std::size_t first_row_of(const Labels& texts, std::size_t index);

}  // namespace brood::detail
