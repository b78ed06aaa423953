#include <brood/internal/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <utility>

namespace brood::detail {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) ==
                        std::tolower(static_cast<unsigned char>(b[j - 1]));
      const std::size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  const std::size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) - first + 1);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    if (const auto piece = trim(text.substr(0, end)); !piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::string csv_cell(std::string_view text) {
  const bool runs = text.find_first_of("=+-@\t\r") == 0 && !parse_number<double>(text);
  std::string cell = fmt::format("{}{}", runs ? "'" : "", text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  std::string quoted = "\"";
  for (const char letter : cell) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

bool is_identifier(std::string_view text) {
  const auto starts = [](char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !text.empty() && starts(text.front()) &&
         std::ranges::all_of(text, [&](char c) { return starts(c) || (c >= '0' && c <= '9'); });
}

std::string quote(std::string_view text) {
  constexpr std::size_t kMaxLength = 60;
  std::size_t shown = std::min(text.size(), kMaxLength);
  // Not within a letter of UTF-8, whose later bytes start with the bits 10.
  while (shown > 0 && shown < text.size() && (text[shown] & 0xC0) == 0x80) --shown;
  std::string quoted = "'";
  for (const char letter : text.substr(0, shown)) {
    const auto code = static_cast<unsigned char>(letter);
    quoted += std::iscntrl(code) != 0 ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return quoted + (text.size() > kMaxLength ? "...'" : "'");
}

std::string alternatives(std::span<const std::string> names) {
  if (names.size() < 2) return names.empty() ? "none" : names.front();
  return fmt::format("{} or {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

std::string suggestion(std::string_view typed, std::span<const std::string> names,
                       std::string_view prefix) {
  const auto distance = [typed](const std::string& name) {
    const bool shortened = typed.size() > 2 && name.find(typed) != std::string::npos;
    return std::min(edit_distance(typed, name), shortened ? 2 : std::string::npos);
  };
  const auto nearest = std::ranges::min_element(names, {}, distance);
  if (nearest == names.end() || distance(*nearest) > std::max<std::size_t>(2, typed.size() / 3)) {
    return {};
  }
  return fmt::format("; did you mean {}{}?", prefix, *nearest);
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "kB", "MB", "GB", "TB", "PB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
  return fmt::format("{:.3g} {}", bytes, kUnits.at(unit));
}

std::optional<std::string_view> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  const auto end = static_cast<std::size_t>(
      std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; }) - rest_.begin());
  const std::string_view line = rest_.substr(0, end);
  rest_.remove_prefix(std::min(rest_.size(), end + (rest_.substr(end, 2) == "\r\n" ? 2 : 1)));
  ++number_;
  return line;
}

}  // namespace brood::detail
