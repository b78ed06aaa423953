#include "escape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

constexpr unsigned char kDelete = 0x7F;

bool is_control(unsigned char code) { return code < ' ' || code == kDelete; }

bool is_formula(std::string_view text) {
  const std::string cell = csv_cell(text);
  return !text.starts_with('\'') && (cell.starts_with('\'') || cell.starts_with("\"'"));
}

}  // namespace

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (is_control(code) || code > kDelete) {
      literal += fmt::format("\\{:03o}", code);
      continue;
    }
    // Two question marks could start a trigraph.
    if (letter == '"' || letter == '\\' || letter == '?') literal += '\\';
    literal += letter;
  }
  return literal + '"';
}

std::string dot_string(std::string_view text) {
  std::string label = "\"";
  for (const char letter : text) {
    if (letter == '&') {
      label += "&amp;";
    } else if (is_control(letter)) {
      label += percent_escaped({&letter, 1}, "");
    } else {
      if (letter == '"' || letter == '\\') label += '\\';
      label += letter;
    }
  }
  return label + '"';
}

std::string on_one_line(std::string_view text) {
  // A spreadsheet parts an unquoted line at any of these, and drops quotes around a part.
  const bool runs = std::ranges::any_of(split(text, ",;\t\"\r\n"), is_formula);
  if (!text.starts_with('"') && text.find_first_of("\r\n") == std::string_view::npos)
    return runs ? csv_cell(text) : std::string(text);
  if (!runs) return json_string(text);
  // JSON's \" would end the cell.
  std::string line = is_formula(text) ? "\"'" : "\"";
  for (const char letter : text) {
    const std::string alone = json_string({&letter, 1});
    line += letter == '"' ? "\\u0022" : alone.substr(1, alone.size() - 2);
  }
  return line + '"';
}

std::string json_string(std::string_view text) {
  std::string line = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') line += '\\';
    line += is_control(letter) ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return line + '"';
}

std::string percent_escaped(std::string_view text, std::string_view unsafe, bool ascii_only) {
  std::string escaped;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool spelt = is_control(code) || letter == ' ' || (ascii_only && code > kDelete) ||
                       unsafe.find(letter) != std::string_view::npos;
    escaped += spelt ? fmt::format("%{:02X}", code) : std::string(1, letter);
  }
  return escaped;
}

}  // namespace brood::detail
