#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include <brood/error.hpp>
#include <brood/internal/files.hpp>

namespace brood::detail {
namespace {

/// "UTF-16LE", "UTF-16BE" or null. ICU's other guesses go by language, and are wrong on short
/// tables.
const char* utf16_in(std::string_view bytes) {
  // The confidence that one stray zero byte earns.
  constexpr int kNoEvidence = 20;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const std::string head(bytes.substr(0, 64));
  ucsdet_setText(detector.getAlias(), head.data(), static_cast<std::int32_t>(head.size()), &status);
  std::int32_t count = 0;
  const UCharsetMatch** const matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const char* const name = ucsdet_getName(match, &status);
    if (std::string_view(name).starts_with("UTF-16") &&
        ucsdet_getConfidence(match, &status) > kNoEvidence)
      return name;
  }
  return nullptr;
}

std::string convert(std::string_view bytes, const char* encoding, const std::string& file) {
  // ICU counts in 32 bits, so a large file goes in pieces.
  constexpr std::size_t kPiece = 1U << 16U;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding, &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::array<UChar, 1024> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  std::string text;
  for (std::string piece(4 * kPiece, '\0'); !bytes.empty();
       bytes.remove_prefix(std::min(kPiece, bytes.size()))) {
    const char* source = bytes.data();
    char* target = piece.data();
    ucnv_convertEx(to.getAlias(), from.getAlias(), &target, target + piece.size(), &source,
                   source + std::min(kPiece, bytes.size()), pivot.data(), &pivot_source,
                   &pivot_target, pivot.data() + pivot.size(), 0,
                   static_cast<UBool>(bytes.size() <= kPiece), &status);
    text.append(piece.data(), target);
  }
  if (U_FAILURE(status) != 0) throw InputError(fmt::format("{} is not valid {}", file, encoding));
  return text;
}

}  // namespace

DecodedText decode(std::string bytes, const std::string& file) {
  if (const char* const utf16 = utf16_in(bytes)) bytes = convert(bytes, utf16, file);
  if (bytes.starts_with("\uFEFF")) bytes.erase(0, 3);

  std::optional<std::size_t> damage;
  std::int64_t valid_less_invalid = 0;
  const auto* const units = reinterpret_cast<const std::uint8_t*>(bytes.data());
  for (std::ptrdiff_t at = 0; at < std::ssize(bytes);) {
    UChar32 code = 0;
    // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): ICU's macro
    U8_NEXT(units, at, std::ssize(bytes), code);
    if (code < 0 && !damage) damage = at - 1;
    valid_less_invalid += code < 0 ? -1 : static_cast<int>(code >= 0x80);
  }
  // Windows-1252 is seldom valid UTF-8 by chance, and has no letter for these five bytes.
  if (valid_less_invalid < 0 && bytes.find_first_of("\x81\x8D\x8F\x90\x9D") == std::string::npos)
    return {convert(bytes, "windows-1252", file)};
  return {std::move(bytes), damage};
}

}  // namespace brood::detail
