// The one reader of users' table files. docs/tables.md says what it accepts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "decimal_marks.hpp"
#include "layout.hpp"
#include "records.hpp"
#include "source.hpp"
#include "table_reader.hpp"

namespace brood::detail {

/// Holds only the file's text. Each call for cells passes over all of it, so ask for many columns
/// at once.
class TableFile final : public TableReader {
 public:
  explicit TableFile(const Source& source, MarksInUse precedent = {},
                     TableUse use = TableUse::examples);

  [[nodiscard]] bool has_header() const { return layout_.kind != TableLayout::Header::kNone; }
  /// Names the columns of a table that has no header, as `origin` does.
  void assume_names(std::vector<std::string> names, std::string_view origin);
  /// Throws InputError that points at the header, or else the first row.
  [[noreturn]] void fail(std::string_view fault) const { source_.fail_at(layout_.header, fault); }

  [[nodiscard]] MarksInUse marks() const override { return marks_.in_use(); }
  [[nodiscard]] const std::vector<std::string>& notes() const override { return notes_; }
  [[nodiscard]] const std::vector<std::string>& names() const override { return names_; }
  [[nodiscard]] std::size_t rows() const override { return rows_; }
  [[nodiscard]] std::size_t column(std::string_view name) const override;
  [[nodiscard]] std::vector<double> numbers(std::span<const std::size_t> columns) const override;
  [[nodiscard]] std::vector<double> numbers_or_gaps(
      std::span<const std::size_t> columns) const override;
  [[nodiscard]] Labels labels(std::size_t column, bool gaps) const override;
  [[nodiscard]] bool holds_text(std::size_t column) const override {
    return marks_.holds_text(column);
  }
  [[nodiscard]] std::vector<Labels> texts(std::span<const std::size_t> columns) const override;
  [[nodiscard]] InputError error_at(std::size_t row, std::size_t column,
                                    std::string_view fault) const override;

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
  [[nodiscard]] InputError error_in(std::size_t column, const TableCell& cell,
                                    std::string_view fault) const;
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
