#include "source.hpp"

#include <fmt/format.h>

#include <array>
#include <utility>

#include <brood/error.hpp>
#include <brood/internal/files.hpp>

namespace brood::detail {
namespace {

constexpr std::size_t kMaxTableBytes = 4'000'000'000;

constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kSignatures{{
    {"PK\x03\x04", "this is a workbook or a zip archive; save the table as CSV"},
    {"\xD0\xCF\x11\xE0", "this is an Excel workbook; save the table as CSV"},
    {"PAR1\x15", "this is a Parquet file; save the table as CSV"},
    {"\x1F\x8B", "this is compressed with gzip; unpack it first"},
    {"\x28\xB5\x2F\xFD", "this is compressed with zstd; unpack it first"},
}};

}  // namespace

TableSource::TableSource(const Source& source) : file_(source.path().string()) {
  std::string bytes = source.input() != nullptr ? source.text(kMaxTableBytes)
                                                : read_file(source.path(), kMaxTableBytes);
  for (const auto& [signature, fault] : kSignatures) {
    if (bytes.starts_with(signature)) fail(fault);
  }
  DecodedText decoded = decode(std::move(bytes), file_);
  text_ = std::move(decoded.utf8);
  if (const std::size_t zero = text_.find('\0'); zero != std::string::npos)
    fail_at(zero, "this is not text, as it holds a zero byte; save the table as CSV in UTF-8");
  if (decoded.damage)
    fail_at(*decoded.damage, "this is neither UTF-8 nor Windows-1252; save the table in UTF-8");
  if (text_.ends_with('\x1A')) text_.pop_back();  // DOS's end-of-file mark.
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
