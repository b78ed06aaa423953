#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <limits>

#include <brood/error.hpp>
#include <brood/internal/files.hpp>

namespace brood::detail {
namespace {

/// The Unicode encoding that ICU finds. Legacy ones cannot be told apart on a table of numbers.
const char* encoding_of(std::string_view bytes) {
  // What ICU gives UTF-16 when nothing speaks for or against it.
  constexpr int kNoEvidence = 10;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const icu::LocalUEnumerationPointer all(
      ucsdet_getAllDetectableCharsets(detector.getAlias(), &status));
  while (const char* name = uenum_next(all.getAlias(), nullptr, &status))
    ucsdet_setDetectableCharset(detector.getAlias(), name,
                                static_cast<UBool>(std::string_view(name).starts_with("UTF-")),
                                &status);
  bytes = bytes.substr(0, std::numeric_limits<std::int32_t>::max());
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<std::int32_t>(bytes.size()),
                 &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  return match != nullptr && ucsdet_getConfidence(match, &status) > kNoEvidence
             ? ucsdet_getName(match, &status)
             : "windows-1252";
}

}  // namespace

std::string to_utf8(std::string_view bytes) {
  // ICU counts in 32 bits, so a large file goes in pieces.
  constexpr std::size_t kPiece = 1U << 16U;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding_of(bytes), &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  std::array<UChar, 1024> pivot{};
  UChar* pivot_source = pivot.data();
  UChar* pivot_target = pivot.data();
  std::string text;
  text.reserve(bytes.size());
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
  if (U_FAILURE(status) != 0)
    throw Error(std::string("cannot decode a text: ") + u_errorName(status));
  if (text.starts_with("\uFEFF")) text.erase(0, 3);
  return text;
}

}  // namespace brood::detail
