#include "escape.hpp"

#include <fmt/format.h>

namespace brood::detail {
namespace {

constexpr unsigned char kDelete = 0x7F;

bool is_control(unsigned char code) { return code < ' ' || code == kDelete; }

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
  if (!text.starts_with('"') && text.find_first_of("\r\n") == std::string_view::npos) {
    return std::string(text);
  }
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
