// Splits a table's text into records and cells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "source.hpp"

namespace brood::detail {

inline constexpr std::size_t kMaxTableColumns = 100'000;
/// Makes each line one cell, as a TableSource holds no zero byte.
inline constexpr char kNoDelimiter = '\0';
/// As a delimiter, stands for any run of spaces and tabs.
inline constexpr char kSpaces = ' ';

struct TableCell {
  /// A piece of the source, without the spaces and quotes around it.
  std::string_view text;
  bool quoted = false;

  /// The text with doubled quotes made single and line ends made LF.
  [[nodiscard]] std::string unescaped() const;
};

/// Hands out records, and passes over those whose cells are all empty.
class TableRecords {
 public:
  TableRecords(const TableSource& source, std::size_t offset, char delimiter)
      : source_(source), text_(source.text()), at_(offset), delimiter_(delimiter) {}

  /// Ends before the record that starts at `offset`.
  void stop_at(std::size_t offset) { text_ = text_.substr(0, offset); }
  /// Passes over lines that start with "# ", as NumPy does.
  void skip_comments() { skips_comments_ = true; }

  /// Moves to the next record; false at the end. Throws InputError for a malformed one.
  bool next();
  /// The same, but makes the best of a malformed record, which may be a title or a comment.
  bool next_leniently();

  [[nodiscard]] const std::vector<TableCell>& cells() const { return cells_; }
  /// The number of cells up to the last that is not empty.
  [[nodiscard]] std::size_t extent() const { return extent_; }
  [[nodiscard]] std::size_t start() const { return start_; }
  [[nodiscard]] std::size_t end() const { return at_; }
  [[nodiscard]] bool follows_blank() const { return hollow_before_ + blank_before_ > 0; }
  /// The records of only delimiters that were passed over just before this one.
  [[nodiscard]] std::size_t hollow_before() const { return hollow_before_; }
  /// The lines with nothing on them that were.
  [[nodiscard]] std::size_t blank_before() const { return blank_before_; }

 private:
  enum class Fault : std::uint8_t { kNone, kUnclosedQuote, kTooWide };

  void read_record();
  TableCell read_cell();
  void skip_spaces();
  [[nodiscard]] std::size_t end_of_cell(std::size_t from) const;
  [[nodiscard]] std::size_t closing_quote(std::size_t from) const;

  const TableSource& source_;
  std::string_view text_;
  std::size_t at_;
  char delimiter_;
  std::vector<TableCell> cells_;
  std::size_t extent_ = 0;
  std::size_t start_ = 0;
  std::size_t hollow_before_ = 0;
  std::size_t blank_before_ = 0;
  bool skips_comments_ = false;
  Fault fault_ = Fault::kNone;
  std::size_t faulty_column_ = 0;
};

}  // namespace brood::detail
