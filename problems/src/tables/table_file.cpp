#include "table_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>
#include <unordered_map>
#include <utility>

#include <brood/internal/text.hpp>

#include "summary_rows.hpp"
#include "unicode.hpp"

namespace brood::detail {
namespace {

/// A row's number of cells, and where it starts.
struct RowWidth {
  std::size_t cells;
  std::size_t start;
};

[[noreturn]] void fail_ragged(const TableSource& source, const TableLayout& layout, RowWidth row,
                              std::span<const std::string> names) {
  const std::string fault =
      row.cells < names.size()
          ? fmt::format("column {} ({}) is missing", row.cells + 1, quote(names[row.cells]))
          : fmt::format(
                "column {} is one too many; put quotes around a cell that holds the "
                "delimiter",
                names.size() + 1);
  source.fail_at(row.start,
                 fmt::format("this row has {} cell{}, but the {} on line {} has {}: {}", row.cells,
                             row.cells == 1 ? "" : "s",
                             layout.kind == TableLayout::Header::kNone ? "first row" : "header",
                             source.line_at(layout.header), names.size(), fault));
}

std::string one_class_or_two(std::string_view label, std::string_view other) {
  return fmt::format("{} and {} may be one class or two; spell them alike, or add a letter to one",
                     quote(label), quote(other));
}

std::string_view name_of_mark(char mark) { return mark == '.' ? "point" : "comma"; }

}  // namespace

struct TableFile::Label {
  std::string name;
  /// Infinite for text, which so comes after the numbers.
  double value = std::numeric_limits<double>::infinity();
  /// The digits after the mark, as written, for a number that is not whole.
  std::size_t decimals = 0;
  TableCell cell;
};

TableFile::TableFile(const Source& source, MarksInUse precedent, TableUse use)
    : source_(source),
      layout_(find_layout(source_)),
      end_(source_.text().size()),
      names_(layout_.names) {
  if (use == TableUse::examples) leave_out_summaries(precedent);
  survey_rows(use);
  marks_.conclude(precedent);
  index_names();
  if (has_header()) return;
  const std::string named =
      names_.size() == 1 ? "column is x0" : "columns are x0 to " + names_.back();
  notes_.insert(notes_.begin(),
                source_.at(layout_.header, "this is data, not a header, so the " + named));
}

void TableFile::assume_names(std::vector<std::string> names, std::string_view origin) {
  constexpr std::size_t kMaxListed = 8;
  names_ = std::move(names);
  index_names();
  std::string list;
  for (const std::string& name : std::span(names_).first(std::min(names_.size(), kMaxListed)))
    list += (list.empty() ? "" : ", ") + quote(name);
  notes_.front() = source_.at(
      layout_.header, fmt::format("with no header, the columns are taken to be {}: {}{}", origin,
                                  list, names_.size() > kMaxListed ? " and so on" : ""));
}

void TableFile::index_names() {
  columns_by_folded_name_.clear();
  for (std::size_t column = 0; column < names_.size(); ++column)
    columns_by_folded_name_.emplace(fold_name(names_[column]), column);
  // The sign may have been meant as part of the name.
  if (layout_.kind == TableLayout::Header::kComment)
    columns_by_folded_name_.emplace(fold_name("#" + names_.front()), 0);
}

TableRecords TableFile::records() const {
  TableRecords rows = layout_.rows(source_);
  rows.stop_at(end_);
  return rows;
}

void TableFile::leave_out_summaries(MarksInUse precedent) {
  const SummaryRows found = find_summary_rows(source_, layout_, precedent);
  if (found.doubtful) {
    notes_.push_back(source_.at(
        *found.doubtful, "this row is kept as data; remove it if it is a summary of the others"));
  }
  if (found.count == 0) return;
  end_ = found.start;
  notes_.push_back(source_.at(
      end_, found.count == 1
                ? "left out this row, which is a summary of those above"
                : fmt::format("left out the last {} rows, which are a summary of those above",
                              found.count)));
}

/// Counts and checks the rows, and drops the columns that trailing delimiters make.
void TableFile::survey_rows(TableUse use) {
  std::size_t named = names_.size();
  while (named > 1 && (names_[named - 1].empty() || !has_header())) --named;
  std::size_t passed_over = 0;
  std::size_t first_after_gap = 0;
  RowWidth narrowest{std::numeric_limits<std::size_t>::max(), 0};
  RowWidth widest{0, 0};
  std::size_t least_extent = names_.size();
  std::size_t columns = named;

  marks_ = DecimalMarks(names_.size(), layout_.delimiter);
  for (TableRecords row = records(); row.next(); ++rows_) {
    const RowWidth width{row.cells().size(), row.start()};
    if (width.cells < named) fail_ragged(source_, layout_, width, std::span(names_).first(named));
    if (row.extent() > names_.size()) fail_ragged(source_, layout_, width, names_);
    if (width.cells < narrowest.cells) narrowest = width;
    if (width.cells > widest.cells) widest = width;
    if (passed_over == 0) first_after_gap = row.start();
    // In a table of one column, a row of only delimiters is a blank line.
    passed_over += row.hollow_before() + (names_.size() == 1 ? row.blank_before() : 0);
    least_extent = std::min(least_extent, row.extent());
    columns = std::max(columns, row.extent());
    for (std::size_t column = 0; column < row.extent(); ++column)
      marks_.observe(column, row.cells()[column].text);
  }

  if (rows_ == 0) source_.fail_at(layout_.header, "there are no rows below this header");
  // Where the last column may be empty, one more delimiter may have pushed a row's cells aside.
  if (widest.cells > std::max(narrowest.cells, names_.size()) && least_extent < columns)
    fail_ragged(source_, layout_, widest, names_);
  if (narrowest.cells < columns) fail_ragged(source_, layout_, narrowest, names_);
  names_.resize(columns);
  if (use == TableUse::questions && passed_over > 0) {
    notes_.push_back(source_.at(
        first_after_gap,
        passed_over == 1
            ? "passed over 1 empty row above this one, which gets no line"
            : fmt::format("passed over {} empty rows, the first above this one, which get no line",
                          passed_over)));
  }
}

std::size_t TableFile::column(std::string_view name) const {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  const auto [first, last] = columns_by_folded_name_.equal_range(fold_name(name));
  for (auto entry = first; entry != last; ++entry)
    (names_[entry->second] == name ? exact : alike).push_back(entry->second);
  const std::vector<std::size_t>& found = exact.empty() ? alike : exact;
  if (found.empty()) fail_to_find(name);
  if (found.size() > 1) {
    source_.fail_at(
        layout_.header,
        fmt::format("{} could be column {} ({}) or column {} ({}); rename one of them", quote(name),
                    found[0] + 1, quote(names_[found[0]]), found[1] + 1, quote(names_[found[1]])));
  }
  return found.front();
}

std::vector<double> TableFile::numbers(std::span<const std::size_t> columns) const {
  return read_numbers(columns, false);
}

std::vector<double> TableFile::numbers_or_gaps(std::span<const std::size_t> columns) const {
  return read_numbers(columns, true);
}

std::vector<double> TableFile::read_numbers(std::span<const std::size_t> columns, bool gaps) const {
  std::vector<double> values;
  values.reserve(rows_ * columns.size());
  for (TableRecords row = records(); row.next();) {
    for (const std::size_t column : columns)
      values.push_back(number_in(column, row.cells().at(column), gaps));
  }
  return values;
}

std::vector<Labels> TableFile::texts(std::span<const std::size_t> columns) const {
  std::vector<Labels> all(columns.size());
  std::vector<std::unordered_map<std::string_view, std::uint32_t>> seen(columns.size());
  for (TableRecords row = records(); !columns.empty() && row.next();) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const TableCell& cell = row.cells().at(columns[k]);
      const auto [entry, fresh] = seen[k].try_emplace(cell.text, Labels::kGap);
      if (fresh && !means_missing(cell.text)) {
        entry->second = static_cast<std::uint32_t>(all[k].names.size());
        all[k].names.push_back(cell.unescaped());
      }
      all[k].indices.push_back(entry->second);
    }
  }
  return all;
}

Labels TableFile::labels(std::size_t column, bool gaps) const {
  Labels result;
  result.indices.reserve(rows_);
  std::vector<Label> spellings;
  std::unordered_map<std::string_view, std::uint32_t> seen;
  for (TableRecords row = records(); row.next();) {
    const TableCell& cell = row.cells().at(column);
    if (gaps && means_missing(cell.text)) {
      result.indices.push_back(Labels::kGap);
      continue;
    }
    const auto [entry, fresh] =
        seen.try_emplace(cell.text, static_cast<std::uint32_t>(seen.size()));
    if (fresh) spellings.push_back(label_in(column, cell));
    result.indices.push_back(entry->second);
  }

  // Of two encodings of an accent, the shorter names the class.
  std::unordered_map<std::u32string, std::string> shortest;
  for (const Label& label : spellings) {
    std::string& name = shortest.try_emplace(decomposed(label.name), label.name).first->second;
    if (label.name.size() < name.size()) name = label.name;
  }
  for (Label& label : spellings) label.name = shortest[decomposed(label.name)];
  refuse_lookalikes(column, spellings);

  std::vector<std::uint32_t> order(spellings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t at) {
    return std::tuple(spellings[at].value, std::string_view(spellings[at].name), at);
  });
  std::vector<std::uint32_t> index_of_spelling(spellings.size());
  const Label* first_of_class = nullptr;
  for (const std::uint32_t at : order) {
    const Label& label = spellings[at];
    if (first_of_class == nullptr || label.name != first_of_class->name) {
      first_of_class = &label;
      result.names.push_back(label.name);
    } else if (label.decimals != first_of_class->decimals) {
      // As versions or sections, 1.1 and 1.10 differ.
      fail_in(column, label.cell, one_class_or_two(label.cell.text, first_of_class->cell.text));
    }
    index_of_spelling[at] = static_cast<std::uint32_t>(result.names.size() - 1);
  }
  for (std::uint32_t& index : result.indices) {
    if (index != Labels::kGap) index = index_of_spelling[index];
  }
  return result;
}

/// "Dog" beside "dog" is likely a slip, while short labels such as "Aa" and "aa" differ on purpose.
void TableFile::refuse_lookalikes(std::size_t column, std::span<const Label> labels) const {
  constexpr std::size_t kMinWordLength = 3;
  std::unordered_map<std::u32string, std::string_view> words;
  for (const Label& label : labels) {
    if (std::isfinite(label.value)) continue;
    std::u32string word = fold_name(label.name);
    if (word.size() < kMinWordLength) continue;
    const std::string_view first = words.try_emplace(std::move(word), label.name).first->second;
    if (first != label.name) fail_in(column, label.cell, one_class_or_two(label.name, first));
  }
}

Numeral TableFile::settled(const Numeral& numeral, std::size_t column,
                           const TableCell& cell) const {
  if (numeral.ambiguous) {
    if (const auto reading = marks_.settle(column, numeral)) return *reading;
    fail_in(column, cell,
            fmt::format("in {} the {} could mark decimals or thousands; write it as {}0 for "
                        "decimals, or save the table without thousands separators",
                        quote(cell.text), name_of_mark(numeral.mark), cell.text));
  }
  if (numeral.mark != 0 && numeral.mark != marks_.shown_by(column)) {
    fail_in(column, cell,
            fmt::format("{} does not fit the decimal {} used above it; keep to one decimal mark",
                        quote(cell.text), name_of_mark(marks_.shown_by(column))));
  }
  return numeral;
}

double TableFile::number_in(std::size_t column, const TableCell& cell, bool gaps) const {
  if (const auto numeral = scan_numeral(cell.text)) {
    if (const auto value = to_double(settled(*numeral, column, cell))) return *value;
    if (gaps) return std::numeric_limits<double>::infinity();
    fail_in(
        column, cell,
        fmt::format("{} is out of the range of a double, which ends at 1.8e308", quote(cell.text)));
  }
  const std::optional<double> gap = gap_value(cell.text);
  if (gaps && gap) return *gap;
  if (cell.text.empty()) fail_in(column, cell, "the cell is empty; fill it in or remove the row");
  if (means_missing(cell.text)) {
    fail_in(
        column, cell,
        fmt::format("{} marks a missing value; fill it in or remove the row", quote(cell.text)));
  }
  const bool infinite = gap && std::isinf(*gap);
  fail_in(column, cell,
          fmt::format("{} is not a {}number", quote(cell.text), infinite ? "finite " : ""));
}

TableFile::Label TableFile::label_in(std::size_t column, const TableCell& cell) const {
  if (cell.text.empty())
    fail_in(column, cell, "the label is missing; fill it in or remove the row");
  if (means_missing(cell.text)) {
    fail_in(column, cell,
            fmt::format("{} marks a missing label; fill it in, remove the row or, if it is a "
                        "class, rename it",
                        quote(cell.text)));
  }
  Label label{.name = cell.unescaped(), .cell = cell};
  const auto numeral = scan_numeral(cell.text);
  if (!numeral || !canonical_spelling(*numeral)) return label;
  // Among decimal points, "1,2" is a list.
  const bool list = numeral->mark == ',' && !numeral->ambiguous && marks_.in_use().points;
  if (list && marks_.shown_by(column) == ',') return label;

  const Numeral number = settled(*numeral, column, cell);
  label.name = canonical_spelling(number).value_or(label.name);
  label.value = parse_number<double>(label.name).value_or(label.value);
  if (label.name.find('.') != std::string::npos) label.decimals = number.fraction.size();
  return label;
}

InputError TableFile::error_at(std::size_t row, std::size_t column, std::string_view fault) const {
  TableRecords found = records();
  for (std::size_t passed = 0; passed <= row; ++passed) found.next();
  const TableCell& cell = found.cells().at(column);
  return error_in(column, cell, fmt::format("{} {}", quote(cell.text), fault));
}

InputError TableFile::error_in(std::size_t column, const TableCell& cell,
                               std::string_view fault) const {
  return InputError(
      source_.at(source_.offset_of(cell.text),
                 fmt::format("column {} ({}): {}", column + 1, quote(names_.at(column)), fault)));
}

void TableFile::fail_in(std::size_t column, const TableCell& cell, std::string_view fault) const {
  throw error_in(column, cell, fault);
}

void TableFile::fail_to_find(std::string_view name) const {
  constexpr std::size_t kMaxListed = 8;
  // Quoted names are short and on one line, whatever the header holds.
  std::vector<std::string> shown;
  std::vector<std::string> bare;
  for (const std::string& known : names_) {
    if (known.empty()) continue;
    shown.push_back(quote(known));
    bare.push_back(shown.back().substr(1, shown.back().size() - 2));
  }
  const std::string typed = quote(name);
  std::string hint = suggestion(std::string_view(typed).substr(1, typed.size() - 2), bare);
  if (!has_header()) {
    hint = fmt::format(
        "; this line is data, not a header, so the columns are {} to {}. If its numbers are names, "
        "put them in quotes",
        quote(names_.front()), quote(names_.back()));
  } else if (names_.size() == 1) {
    hint = fmt::format("; the only one is {}, as no comma, semicolon or tab divides it",
                       quote(names_.front()));
  } else if (hint.empty() || name.size() <= 2) {  // Any short name is near to any other.
    if (shown.size() > kMaxListed + 1) {
      shown[kMaxListed] = fmt::format("one of {} more", shown.size() - kMaxListed);
      shown.resize(kMaxListed + 1);
    }
    hint = "; choose " + alternatives(shown);
  }
  source_.fail_at(layout_.header, fmt::format("there is no column {}{}", typed, hint));
}

}  // namespace brood::detail
