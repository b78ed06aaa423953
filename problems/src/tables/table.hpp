// The one reader of users' data tables. docs/tables.md says what it accepts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decimal_marks.hpp"
#include "layout.hpp"
#include "records.hpp"
#include "source.hpp"

namespace brood::detail {

struct Labels {
  /// The distinct labels: numbers by value, then text by its bytes. A number has one spelling ("1"
  /// for "1.0" and "1,0"), so == matches the labels of two files.
  std::vector<std::string> names;
  /// Each row's index into `names`.
  std::vector<std::uint32_t> indices;
};

/// Examples are learnt from or scored on. Questions each get an answer, so none is left out as a
/// summary of the others.
enum class TableUse : std::uint8_t { examples, questions };

/// Holds only the file's text. numbers() and labels() each pass over all of it, so ask for many
/// columns at once. What a column holds is no fault until it is asked for.
class Table {
 public:
  /// `precedent` is the marks() of a table that this one continues. Throws InputError.
  explicit Table(const std::filesystem::path& file, MarksInUse precedent = {},
                 TableUse use = TableUse::examples);

  [[nodiscard]] MarksInUse marks() const { return marks_.in_use(); }
  /// Lines for the user on what the reader left out or assumed.
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

  /// Trimmed, in the file's order. A name may be empty or occur twice.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool has_header() const { return layout_.kind != TableLayout::Header::kNone; }
  /// Names the columns of a table that has no header, as `origin` does.
  void assume_names(std::vector<std::string> names, std::string_view origin);
  /// Throws InputError that points at the header, or else the first row.
  [[noreturn]] void fail(std::string_view fault) const { source_.fail_at(layout_.header, fault); }

  /// At least 1.
  [[nodiscard]] std::size_t rows() const { return rows_; }
  /// The exact name first, else ignoring case and spaces. Throws InputError for none, or several.
  [[nodiscard]] std::size_t column(std::string_view name) const;
  /// Those columns' values, row after row. Throws InputError for a cell that is empty, not a
  /// number, not finite or too large for a double.
  [[nodiscard]] std::vector<double> numbers(std::span<const std::size_t> columns) const;
  /// The same, with NaN for a cell that is empty, marks a missing value or is not finite.
  [[nodiscard]] std::vector<double> numbers_or_gaps(std::span<const std::size_t> columns) const;
  /// Throws InputError for a missing label, and for two that may be one, as "Dog" and "dog".
  [[nodiscard]] Labels labels(std::size_t column) const;

 private:
  struct Label;

  void leave_out_summaries(MarksInUse precedent);
  void survey_rows(TableUse use);
  void index_names();
  [[nodiscard]] TableRecords records() const;
  [[nodiscard]] Numeral settled(const Numeral& numeral, std::size_t column,
                                const TableCell& cell) const;
  [[nodiscard]] std::vector<double> read_numbers(std::span<const std::size_t> columns,
                                                 bool gaps) const;
  [[nodiscard]] double number_in(std::size_t column, const TableCell& cell, bool gaps) const;
  [[nodiscard]] Label label_in(std::size_t column, const TableCell& cell) const;
  void refuse_lookalikes(std::size_t column, std::span<const Label> labels) const;
  [[noreturn]] void fail_in(std::size_t column, const TableCell& cell,
                            std::string_view fault) const;
  [[noreturn]] void fail_to_find(std::string_view name) const;

  TableSource source_;
  TableLayout layout_;
  /// Where the rows end in the text.
  std::size_t end_;
  std::size_t rows_ = 0;
  std::vector<std::string> names_;
  std::multimap<std::u32string, std::size_t> columns_by_folded_name_;
  DecimalMarks marks_;
  std::vector<std::string> notes_;
};

}  // namespace brood::detail
