// A table's file as UTF-8 text, and messages that point into it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <brood/source.hpp>

namespace brood::detail {

class TableSource {
 public:
  /// Throws InputError if the file is unreadable, too large or not text.
  explicit TableSource(const Source& source);

  [[nodiscard]] std::string_view text() const { return text_; }
  /// Where a piece of text() starts.
  [[nodiscard]] std::size_t offset_of(std::string_view piece) const {
    return static_cast<std::size_t>(piece.data() - text_.data());
  }
  /// Counts from the start of the text, so it is for messages only.
  [[nodiscard]] std::size_t line_at(std::size_t offset) const;

  /// `remark`, after the file's name and the line.
  [[nodiscard]] std::string at(std::size_t offset, std::string_view remark) const;

  [[noreturn]] void fail(std::string_view fault) const;
  [[noreturn]] void fail_at(std::size_t offset, std::string_view fault) const;

 private:
  std::string file_;
  std::string text_;
};

}  // namespace brood::detail
