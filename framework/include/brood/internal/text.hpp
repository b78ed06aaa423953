// Small helpers for messages and parsers.
#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace brood::detail {

inline constexpr std::string_view kBlanks = " \t\r\n\f\v";

std::string_view trim(std::string_view text);

/// The non-empty pieces between any of `separators`, trimmed.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// The number that `text` is in full, with or without a plus sign.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

/// Whether `text` is letters, digits and underscores, and does not start with a digit.
bool is_identifier(std::string_view text);

/// A user's text in quotes for a one-line message: cut short, with control characters escaped.
std::string quote(std::string_view text);

/// A cell of a CSV file. A text that a spreadsheet would run as a formula gets an apostrophe.
std::string csv_cell(std::string_view text);

/// "a, b or c".
std::string alternatives(std::span<const std::string> names);

/// "; did you mean PREFIXname?" if one of `names` is near `typed`, else nothing.
std::string suggestion(std::string_view typed, std::span<const std::string> names,
                       std::string_view prefix = {});

/// "1 row", or "2 rows".
inline std::string counted(std::size_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

/// "1.5 GB".
std::string format_bytes(double bytes);

/// Hands out the lines of a text, which may end in LF, CRLF or CR, and counts them.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  std::optional<std::string_view> next();
  /// The number of the line last handed out, from 1.
  [[nodiscard]] std::size_t number() const { return number_; }

 private:
  std::string_view rest_;
  std::size_t number_ = 0;
};

}  // namespace brood::detail
