#include "source.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include <brood/detail/files.hpp>
#include <brood/error.hpp>

#include "unicode.hpp"

namespace brood::detail {
namespace {

constexpr std::size_t kMostTableBytes = 4'000'000'000;

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kSignatures{{
    {"PK\x03\x04", "this is a workbook or a zip archive; save the table as CSV"},
    {"\xD0\xCF\x11\xE0", "this is an Excel workbook; save the table as CSV"},
    {"PAR1\x15", "this is a Parquet file; save the table as CSV"},
    {"\x1F\x8B", "this is compressed with gzip; unpack it first"},
    {"\x28\xB5\x2F\xFD", "this is compressed with zstd; unpack it first"},
}};

/// Turns `text` into UTF-8. Returns false, and leaves it alone, if it is not in `encoding`.
bool recode(std::string& text, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return false;
  std::string utf8;
  std::array<char, 4096> chunk{};
  char* from = text.data();
  std::size_t from_left = text.size();
  for (bool advanced = true; advanced;) {
    char* to = chunk.data();
    std::size_t to_left = chunk.size();
    iconv(converter, &from, &from_left, &to, &to_left);
    utf8.append(chunk.data(), to);
    advanced = to != chunk.data();
  }
  iconv_close(converter);
  if (from_left == 0) text = std::move(utf8);
  return from_left == 0;
}

/// Digits and delimiters in UTF-16 have a zero in every other byte. Null if `text` does not.
const char* unmarked_utf16(std::string_view text) {
  text = text.substr(0, 4096);
  std::array<std::size_t, 2> zeros{};
  for (std::size_t at = 0; at < text.size(); ++at) zeros[at % 2] += text[at] == '\0' ? 1 : 0;
  const auto [few, many] = std::minmax(zeros[0], zeros[1]);
  if (many <= text.size() / 8 || many <= few * 8) return nullptr;
  return zeros[1] > zeros[0] ? "UTF-16LE" : "UTF-16BE";
}

}  // namespace

TableSource::TableSource(const std::filesystem::path& file)
    : file_(file.string()), text_(read_text(file, kMostTableBytes)) {
  require_text();
  require_utf8();
  if (text_.ends_with('\x1A')) text_.pop_back();  // DOS's end-of-file mark.
}

void TableSource::require_text() {
  for (const auto& [signature, fault] : kSignatures) {
    if (text_.starts_with(signature)) fail(fault);
  }
  if (const char* encoding = unmarked_utf16(text_)) recode(text_, encoding);
  if (const std::size_t zero = text_.find('\0'); zero != std::string::npos)
    fail_at(zero, "this is not text, as it holds a zero byte; save the table as CSV in UTF-8");
}

void TableSource::require_utf8() {
  std::size_t valid = 0;
  std::size_t invalid = 0;
  std::size_t first_invalid = 0;
  for (std::string_view rest = text_; !rest.empty();) {
    std::size_t bytes = 1;
    if (!is_ascii(rest.front())) {
      if (const auto letter = first_letter(rest)) {
        bytes = letter->bytes;
        ++valid;
      } else if (invalid++ == 0) {
        first_invalid = offset_of(rest);
      }
    }
    rest.remove_prefix(bytes);
  }
  // Windows-1252 is seldom valid UTF-8 by chance, and recoding damaged UTF-8 would garble it all.
  if (invalid > 0 && (valid >= invalid || !recode(text_, "CP1252")))
    fail_at(first_invalid, "this is neither UTF-8 nor Windows-1252; save the table in UTF-8");
}

std::size_t TableSource::line_at(std::size_t offset) const {
  std::size_t line = 1;
  for (std::size_t at = 0; at < offset; ++at) {
    if (text_[at] == '\n' || (text_[at] == '\r' && text_[at + 1] != '\n')) ++line;
  }
  return line;
}

std::string TableSource::at(std::size_t offset, std::string_view remark) const {
  return fmt::format("{}:{}: {}", file_, line_at(offset), remark);
}

void TableSource::fail(std::string_view fault) const {
  throw InputError(fmt::format("{}: {}", file_, fault));
}

void TableSource::fail_at(std::size_t offset, std::string_view fault) const {
  throw InputError(at(offset, fault));
}

}  // namespace brood::detail
