// Numbers as people write them in a cell.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace brood::detail {

struct Numeral {
  bool negative = false;
  /// The digits before the mark, with any thousands separators.
  std::string_view whole;
  std::string_view fraction;
  /// With its sign.
  std::string_view exponent;
  /// The decimal mark that it has or, as 1,234,567 does, implies; 0 if either would do.
  char mark = 0;
  bool grouped = false;
  /// As in 1,234, where `mark` might separate thousands instead.
  bool ambiguous = false;
};

inline char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

/// Nothing unless all of `text` is a finite number.
std::optional<Numeral> scan_numeral(std::string_view text);

/// The other reading of an ambiguous numeral.
Numeral as_thousands(const Numeral& numeral);

/// The nearest double; nothing if it is out of range.
std::optional<double> to_double(const Numeral& numeral);

/// One spelling for all numerals of the same value, without rounding: "-1.5" for "-1,50". Nothing
/// for what is more likely a code than a quantity, such as 007, 1E3 or 10.100.200.
std::optional<std::string> canonical_spelling(const Numeral& numeral);

/// Whether `text` is empty or stands for a missing value, as NA does.
bool means_missing(std::string_view text);

/// What `text` stands for in a column of numbers, if that is not finite: NaN if it means_missing()
/// or is a word such as None, and otherwise the infinity that it spells.
std::optional<double> gap_value(std::string_view text);
inline bool means_gap(std::string_view text) { return gap_value(text).has_value(); }

}  // namespace brood::detail
