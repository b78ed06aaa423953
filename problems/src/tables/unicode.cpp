#include "unicode.hpp"

#include <array>
#include <bit>
#include <clocale>
#include <cwctype>

namespace brood::detail {
namespace {

struct Accent {
  char32_t combining;
  /// The letters that have it, and the same without.
  std::u32string_view letters;
  std::string_view bases;
};

constexpr std::array<Accent, 15> kAccents{{
    {U'\u0300', U"ÀÈÌÒÙàèìòùỲỳ", "AEIOUaeiouYy"},
    {U'\u0301', U"ÁÉÍÓÚÝáéíóúýĆćĹĺŃńŔŕŚśŹź", "AEIOUYaeiouyCcLlNnRrSsZz"},
    {U'\u0302', U"ÂÊÎÔÛâêîôûĈĉĜĝĤĥĴĵŜŝŴŵŶŷ", "AEIOUaeiouCcGgHhJjSsWwYy"},
    {U'\u0303', U"ÃÑÕãñõĨĩŨũẼẽỸỹ", "ANOanoIiUuEeYy"},
    {U'\u0304', U"ĀāĒēĪīŌōŪū", "AaEeIiOoUu"},
    {U'\u0306', U"ĂăĔĕĞğĬĭŎŏŬŭ", "AaEeGgIiOoUu"},
    {U'\u0307', U"ĊċĖėĠġİŻż", "CcEeGgIZz"},
    {U'\u0308', U"ÄËÏÖÜäëïöüÿŸ", "AEIOUaeiouyY"},
    {U'\u030A', U"ÅåŮů", "AaUu"},
    {U'\u030B', U"ŐőŰű", "OoUu"},
    {U'\u030C', U"ČčĎďĚěĽľŇňŘřŠšŤťŽžǍǎǏǐǑǒǓǔ", "CcDdEeLlNnRrSsTtZzAaIiOoUu"},
    {U'\u0323', U"ẠạẸẹỊịỌọỤụỴỵ", "AaEeIiOoUuYy"},
    {U'\u0326', U"ȘșȚț", "SsTt"},
    {U'\u0327', U"ÇçĢģĶķĻļŅņŖŗŞşŢţ", "CcGgKkLlNnRrSsTt"},
    {U'\u0328', U"ĄąĘęĮįŲų", "AaEeIiUu"},
}};

bool is_visible_ascii(char byte) { return byte > ' ' && is_ascii(byte); }

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

/// The bytes of the space that `text` starts with, or 0.
std::size_t leading_space(std::string_view text) {
  const auto letter = first_letter(text);
  return letter && is_space(letter->code) ? letter->bytes : 0;
}

/// East Asian keyboards type a second, wide copy of ASCII.
char32_t half_width(char32_t code) {
  return code >= 0xFF01 && code <= 0xFF5E ? code - 0xFF01 + '!' : code;
}

char32_t lower_case(char32_t code) {
  // A locale of its own keeps the result apart from the user's settings.
  static auto* const unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  return unicode != nullptr ? towlower_l(code, unicode) : std::towlower(code);
}

}  // namespace

bool is_space(char32_t code) {
  return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xA0 ||
         (code >= 0x2000 && code <= 0x200B) || code == 0x202F || code == 0x3000 || code == 0xFEFF;
}

std::optional<Letter> first_letter(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
  if (text.empty()) return std::nullopt;
  const auto lead = static_cast<unsigned char>(text.front());
  const auto bytes = static_cast<std::size_t>(std::countl_one(lead));
  if (bytes == 0) return Letter{lead, 1};
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return std::nullopt;
  char32_t code = lead & (0x7FU >> bytes);
  for (const char byte : text.substr(1, bytes - 1)) {
    if (!is_continuation(byte)) return std::nullopt;
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  if (code < kLeastOfLength[bytes] || code > 0x10FFFF || surrogate) return std::nullopt;
  return Letter{code, bytes};
}

std::string_view trim_spaces(std::string_view text) {
  if (text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back())))
    return text;
  while (const std::size_t bytes = leading_space(text)) text.remove_prefix(bytes);
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && is_continuation(text[last])) --last;
    if (leading_space(text.substr(last)) == 0) break;
    text = text.substr(0, last);
  }
  return text;
}

std::u32string decomposed(std::string_view text) {
  std::u32string letters;
  while (!text.empty()) {
    const Letter letter = first_letter(text).value_or(Letter{U'\uFFFD', 1});
    text.remove_prefix(letter.bytes);
    letters += letter.code;
    if (letter.bytes == 1) continue;
    for (const Accent& accent : kAccents) {
      const std::size_t at = accent.letters.find(letter.code);
      if (at == std::u32string_view::npos) continue;
      letters.back() = static_cast<char32_t>(accent.bases[at]);
      letters += accent.combining;
    }
  }
  return letters;
}

std::u32string fold_name(std::string_view name) {
  std::u32string folded;
  for (const char32_t code : decomposed(name)) {
    const char32_t lower = lower_case(half_width(code));
    if (lower == U'ß') {
      folded += U"ss";  // As its capital form is SS.
    } else if (!is_space(lower)) {
      folded += lower;
    }
  }
  return folded;
}

}  // namespace brood::detail
