#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/error.hpp>
#include <brood/source.hpp>

#include "decimal_marks.hpp"

namespace brood::detail {

/// A column as its distinct texts.
struct Labels {
  /// The index of a row whose cell is empty, or marks a missing value.
  static constexpr std::uint32_t kGap = ~0U;

  std::vector<std::string> names;
  /// Each row's index into `names`.
  std::vector<std::uint32_t> indices;
};

/// Examples are learnt from or scored on. Questions each get an answer, so none is left out as a
/// summary of the others.
enum class TableUse : std::uint8_t { examples, questions };

/// A table as problems see it, from a file or from memory. What a column holds is no fault until it
/// is asked for.
class TableReader {
 public:
  virtual ~TableReader() = default;

  /// `precedent` is the marks() of a table that this one continues. Throws InputError.
  static std::unique_ptr<TableReader> open(const Source& source, MarksInUse precedent,
                                           TableUse use);

  [[nodiscard]] virtual MarksInUse marks() const = 0;
  /// Lines for the user on what the reader left out or assumed.
  [[nodiscard]] virtual const std::vector<std::string>& notes() const = 0;
  /// Trimmed, in the table's order. A name may be empty or occur twice.
  [[nodiscard]] virtual const std::vector<std::string>& names() const = 0;
  /// At least 1.
  [[nodiscard]] virtual std::size_t rows() const = 0;
  /// The exact name first, else ignoring case and spaces. Throws InputError for none, or several.
  [[nodiscard]] virtual std::size_t column(std::string_view name) const = 0;

  /// Those columns' values, row after row. Throws InputError for a cell that is empty, not a
  /// number, not finite or too large for a double.
  [[nodiscard]] virtual std::vector<double> numbers(std::span<const std::size_t> columns) const = 0;
  /// The same, with NaN for a cell that is empty or marks a missing value, and with an infinity for
  /// any other that is not finite.
  [[nodiscard]] virtual std::vector<double> numbers_or_gaps(
      std::span<const std::size_t> columns) const = 0;
  /// Numbers come first, by value, and then text by its bytes. A number has one spelling ("1" for
  /// "1.0" and "1,0"), so == matches the labels of two files. Throws InputError for two that may be
  /// one, as "Dog" and "dog", and for a missing one unless it takes `gaps`.
  [[nodiscard]] virtual Labels labels(std::size_t column, bool gaps) const = 0;
  /// Whether a cell is neither a number nor a gap.
  [[nodiscard]] virtual bool holds_text(std::size_t column) const = 0;
  /// The cells of each of those columns as they are written, in the order that they first appear.
  [[nodiscard]] virtual std::vector<Labels> texts(std::span<const std::size_t> columns) const = 0;

  /// The error that has a cell's place, its text and then `fault`.
  [[nodiscard]] virtual InputError error_at(std::size_t row, std::size_t column,
                                            std::string_view fault) const = 0;
};

}  // namespace brood::detail
