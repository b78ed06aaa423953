// Dates as people write them in a cell.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace brood::detail {

/// Of the numbers in 01/02/03. Their values are stored.
enum class DateOrder : std::uint8_t { unknown, dmy, mdy, ymd };
inline constexpr std::array<std::string_view, 4> kDateOrderNames{"auto", "dmy", "mdy", "ymd"};

/// Days since 1970-01-01 at 0:00 UTC, for each DateOrder that gives a date which exists. A spelling
/// that shows its order has the same for all, and only then one for `unknown`.
using DateReadings = std::array<std::optional<double>, kDateOrderNames.size()>;

/// Nothing unless all of `text` looks like a date, with or without a time.
std::optional<DateReadings> scan_date(std::string_view text);

/// The first of January before `days`.
double start_of_year(double days);

/// As 2020-01-31, with a time unless that is midnight.
std::string iso_date(double days);

}  // namespace brood::detail
