#include "table_reader.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include <brood/inputs.hpp>

#include "table_file.hpp"

namespace brood::detail {
namespace {

/// Numbers come straight from memory. All else is read from the table's text, so that it
/// means what it does in the copy that a run folder keeps.
class TableInMemory final : public TableReader {
 public:
  TableInMemory(Source source, const Table& table) : source_(std::move(source)), table_(&table) {
    for (const Table::Column& column : table.columns()) names_.push_back(column.name);
  }

  [[nodiscard]] MarksInUse marks() const override { return {.points = true}; }
  [[nodiscard]] const std::vector<std::string>& notes() const override { return notes_; }
  [[nodiscard]] const std::vector<std::string>& names() const override { return names_; }
  [[nodiscard]] std::size_t rows() const override { return table_->rows(); }
  [[nodiscard]] std::size_t column(std::string_view name) const override {
    const auto found = std::ranges::find(names_, name);
    return found != names_.end() ? found - names_.begin() : text().column(name);
  }

  [[nodiscard]] std::vector<double> numbers(std::span<const std::size_t> columns) const override {
    return are_finite(columns) ? gather(columns) : text().numbers(columns);
  }
  [[nodiscard]] std::vector<double> numbers_or_gaps(
      std::span<const std::size_t> columns) const override {
    const auto in_memory = [this](std::size_t column) { return numbers_in(column) != nullptr; };
    return std::ranges::all_of(columns, in_memory) ? gather(columns)
                                                   : text().numbers_or_gaps(columns);
  }
  [[nodiscard]] Labels labels(std::size_t column, bool gaps) const override {
    return text().labels(column, gaps);
  }
  [[nodiscard]] bool holds_text(std::size_t column) const override {
    return numbers_in(column) == nullptr && text().holds_text(column);
  }
  [[nodiscard]] std::vector<Labels> texts(std::span<const std::size_t> columns) const override {
    return columns.empty() ? std::vector<Labels>() : text().texts(columns);
  }
  [[nodiscard]] InputError error_at(std::size_t row, std::size_t column,
                                    std::string_view fault) const override {
    return text().error_at(row, column, fault);
  }

 private:
  [[nodiscard]] const Table::Numbers* numbers_in(std::size_t column) const {
    return std::get_if<Table::Numbers>(&table_->columns()[column].cells);
  }
  [[nodiscard]] bool are_finite(std::span<const std::size_t> columns) const {
    return std::ranges::all_of(columns, [this](std::size_t column) {
      const Table::Numbers* cells = numbers_in(column);
      return cells != nullptr &&
             std::ranges::all_of(*cells, [](double cell) { return std::isfinite(cell); });
    });
  }
  [[nodiscard]] std::vector<double> gather(std::span<const std::size_t> columns) const {
    std::vector<double> cells(rows() * columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
      for (std::size_t row = 0; const double cell : *numbers_in(columns[k]))
        cells[row++ * columns.size() + k] = cell;
    }
    return cells;
  }
  [[nodiscard]] const TableFile& text() const {
    if (!text_) text_.emplace(source_, marks(), TableUse::questions);
    if (text_->rows() != rows())
      text_->fail("a row holds only empty texts; fill it in or remove it");
    return *text_;
  }

  Source source_;
  const Table* table_;
  std::vector<std::string> names_;
  std::vector<std::string> notes_;
  mutable std::optional<TableFile> text_;
};

}  // namespace

std::unique_ptr<TableReader> TableReader::open(const Source& source, MarksInUse precedent,
                                               TableUse use) {
  if (const auto* table = dynamic_cast<const Table*>(source.input()))
    return std::make_unique<TableInMemory>(source, *table);
  return std::make_unique<TableFile>(source, precedent, use);
}

}  // namespace brood::detail
