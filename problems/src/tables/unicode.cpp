#include "unicode.hpp"

#include <unicode/normalizer2.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>

namespace brood::detail {
namespace {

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

std::u32string nfd(const icu::UnicodeString& text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::UnicodeString normal =
      icu::Normalizer2::getNFDInstance(status)->normalize(text, status);
  std::u32string letters;
  for (std::int32_t at = 0; at < normal.length(); at = normal.moveIndex32(at, 1))
    letters += static_cast<char32_t>(normal.char32At(at));
  return letters;
}

}  // namespace

bool is_space(char32_t code) {
  return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xA0 ||
         (code >= 0x2000 && code <= 0x200B) || code == 0x202F || code == 0x3000 || code == 0xFEFF;
}

std::optional<Letter> first_letter(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto size = static_cast<std::int32_t>(std::min<std::size_t>(text.size(), U8_MAX_LENGTH));
  std::int32_t end = 0;
  UChar32 code = 0;
  U8_NEXT(bytes, end, size, code);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro
  if (code < 0) return std::nullopt;
  return Letter{static_cast<char32_t>(code), static_cast<std::size_t>(end)};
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

std::u32string decomposed(std::string_view text) { return nfd(icu::UnicodeString::fromUTF8(text)); }

std::u32string fold_name(std::string_view name) {
  std::u32string folded = nfd(icu::UnicodeString::fromUTF8(name).foldCase());
  std::ranges::transform(folded, folded.begin(), half_width);
  std::erase_if(folded, is_space);
  return folded;
}

}  // namespace brood::detail
