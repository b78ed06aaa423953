// Letters and spaces in UTF-8.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace brood::detail {

struct Letter {
  char32_t code;
  std::size_t bytes;
};

inline bool is_ascii(char byte) { return static_cast<unsigned char>(byte) < 0x80; }

bool is_space(char32_t code);

/// Nothing if `text` does not start with valid UTF-8.
std::optional<Letter> first_letter(std::string_view text);

/// Unlike trim(), knows no-break and zero-width spaces, and points into `text` even if empty.
std::string_view trim_spaces(std::string_view text);

/// The letters of `text`, in Unicode's form NFD: an accent follows its letter.
std::u32string decomposed(std::string_view text);

/// What remains of a name when case, spaces and the encoding of accents are ignored.
std::u32string fold_name(std::string_view name);

}  // namespace brood::detail
