#include "summary_rows.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <limits>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <brood/internal/text.hpp>

#include "summary_words.hpp"

namespace brood::detail {
namespace {

using Statistic = SummaryWord::Statistic;

constexpr std::size_t kMaxSummaryRows = 16;

struct FootRow {
  std::size_t start;
  bool follows_blank;
  std::vector<TableCell> cells;
};

struct ShownNumber {
  double value;
  /// What its last digit is worth.
  double unit;
};

/// What a column holds above some row.
struct ColumnTally {
  double count = 0;
  double sum = 0;
  double mean = 0;
  double squares = 0;
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  bool has_text = false;
  bool has_gaps = false;

  void add(double value) {
    const double step = value - mean;
    sum += value;
    mean += step / ++count;
    squares += step * (value - mean);
    least = std::min(least, value);
    most = std::max(most, value);
  }

  [[nodiscard]] bool is_numeric() const { return count > 0 && !has_text; }
  /// Whether no row could have the sum, as a centre point has that of a balanced design.
  [[nodiscard]] bool sum_stands_out() const {
    return std::abs(sum) > 2 * std::max(std::abs(least), std::abs(most));
  }
  /// Whether it is spread as a factor of two or three levels is, whose mean is a centre point.
  [[nodiscard]] bool is_balanced_factor() const {
    const double reach = (most - least) / 2;
    return std::abs(mean - least - reach) <= 1e-9 * reach &&
           std::sqrt(squares / count) >= 0.8 * reach;
  }

  [[nodiscard]] bool gives(Statistic statistic, ShownNumber shown) const {
    const auto near = [&](double truth, double roundings) {
      return std::abs(shown.value - truth) <= shown.unit * roundings + 1e-7 * std::abs(truth);
    };
    // The terms of a sum may have been rounded as it was.
    const double of_sum = shown.unit < 1 ? 0.5 + std::sqrt(count) : 0.5;
    switch (statistic) {
      case Statistic::kSum:
        return near(sum, of_sum);
      case Statistic::kMean:
        return near(mean, shown.unit < 1 ? 1 : 0.5);
      case Statistic::kMin:
        return shown.value == least;
      case Statistic::kMax:
        return shown.value == most;
      case Statistic::kCount:
        return shown.value == count;
      case Statistic::kDeviation:
        return near(std::sqrt(squares / count), 1) || near(std::sqrt(squares / (count - 1)), 1);
      case Statistic::kOther:
        break;
    }
    return false;
  }
};

/// How sure it is that a row is a summary.
enum class Certainty : std::uint8_t {
  kData,
  /// It has such a label, which is enough below a summary.
  kLabelled,
  /// Two such rows prove each other.
  kLikely,
  kProved
};

class SummaryFinder {
 public:
  SummaryFinder(const TableSource& source, const TableLayout& layout)
      : source_(source), layout_(layout), columns_(layout.names.size()) {
    std::deque<std::pair<std::size_t, bool>> last;
    for (TableRecords row = layout.rows(source); row.next();) {
      last.emplace_back(row.start(), row.follows_blank());
      if (last.size() > kMaxSummaryRows) last.pop_front();
    }
    for (const auto& [start, follows_blank] : last) {
      TableRecords row(source, start, layout.delimiter);
      row.next();
      foot_.push_back({start, follows_blank, row.cells()});
    }
  }

  SummaryRows find(MarksInUse precedent) {
    if (foot_.size() < 2 || !(word_in(foot_.back()) || last_row_stands_out())) return {};
    learn_marks(precedent);
    SummaryRows found;
    std::size_t first = 0;
    for (TableRecords row = layout_.rows(source_); row.next(); add(row)) {
      if (row.start() < foot_.front().start) continue;
      const std::span rest = std::span(foot_).subspan(first++);
      if (rows_ == 0) continue;
      if (are_summaries(rest)) return {rest.size(), row.start()};
      if (rest.size() == 1 && is_doubtful(rest.front())) found.doubtful = row.start();
    }
    return found;
  }

 private:
  struct Label {
    SummaryWord word;
    std::size_t column;
  };

  /// How a row's numbers compare with a statistic of the rows above.
  struct Agreement {
    std::size_t agree = 0;
    std::size_t differ = 0;
    /// Of those that agree.
    std::size_t stand_out = 0;
    bool fractions = false;
  };

  static std::optional<Label> word_in(const FootRow& row) {
    std::optional<Label> label;
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      const auto word = summary_word(row.cells[column].text);
      if (word && (!label || label->word.may_be_name)) label = {*word, column};
    }
    return label;
  }

  /// Spares most tables the passes that add up their columns.
  [[nodiscard]] bool last_row_stands_out() const {
    // An ambiguous number takes the reading that favours a sum.
    const auto size = [this](const FootRow& row, std::size_t column) {
      auto numeral =
          column < row.cells.size() ? scan_numeral(row.cells[column].text) : std::nullopt;
      if (numeral && numeral->ambiguous && &row == &foot_.back()) numeral = as_thousands(*numeral);
      return numeral ? std::abs(to_double(*numeral).value_or(0)) : 0;
    };
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      double above = 0;
      for (const FootRow& row : std::span(foot_).first(foot_.size() - 1))
        above = std::max(above, size(row, column));
      if (size(foot_.back(), column) > 2 * above) return true;
    }
    return false;
  }

  void learn_marks(MarksInUse precedent) {
    marks_ = DecimalMarks(columns_.size(), layout_.delimiter);
    for (TableRecords row = layout_.rows(source_); row.next();) {
      for (std::size_t column = 0; column < std::min(row.extent(), columns_.size()); ++column) {
        const std::string_view text = row.cells()[column].text;
        if (row.start() < foot_.front().start || !summary_word(text)) marks_.observe(column, text);
      }
    }
    marks_.conclude(precedent);
  }

  [[nodiscard]] std::optional<Numeral> numeral_in(std::size_t column, std::string_view text) const {
    const auto numeral = scan_numeral(text);
    return numeral && numeral->ambiguous ? marks_.settle(column, *numeral).value_or(*numeral)
                                         : numeral;
  }

  void add(const TableRecords& row) {
    has_blanks_ = has_blanks_ || (rows_ > 0 && row.follows_blank());
    ++rows_;
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      const std::string_view text = column < row.extent() ? row.cells()[column].text : "";
      if (const auto numeral = numeral_in(column, text)) {
        columns_[column].add(to_double(*numeral).value_or(0));
      } else {
        (means_gap(text) ? columns_[column].has_gaps : columns_[column].has_text) = true;
      }
    }
  }

  [[nodiscard]] Agreement compare(const FootRow& row, Statistic statistic) const {
    Agreement result;
    for (std::size_t column = 0; column < std::min(row.cells.size(), columns_.size()); ++column) {
      const ColumnTally& tally = columns_[column];
      const auto numeral = numeral_in(column, row.cells[column].text);
      // A column without a name numbers the rows.
      if (!numeral || !tally.is_numeric() || layout_.names[column].empty()) continue;
      const double power = parse_number<double>(numeral->exponent).value_or(0) -
                           static_cast<double>(numeral->fraction.size());
      if (!tally.gives(statistic, {to_double(*numeral).value_or(0), std::pow(10.0, power)})) {
        ++result.differ;
        continue;
      }
      if (statistic == Statistic::kMean && tally.is_balanced_factor()) continue;
      ++result.agree;
      if (tally.sum_stands_out()) ++result.stand_out;
      result.fractions = result.fractions || std::trunc(tally.sum) != tally.sum;
    }
    return result;
  }

  /// By a blank line, or by lacking what all the rows above have.
  [[nodiscard]] bool is_set_apart(const FootRow& row) const {
    for (std::size_t column = 0; column < std::max(row.cells.size(), columns_.size()); ++column) {
      const bool empty = column >= row.cells.size() || means_gap(row.cells[column].text);
      if (column < columns_.size() ? empty && !columns_[column].has_gaps : !empty) return true;
    }
    return row.follows_blank && !has_blanks_;
  }

  /// Then the label is a class, or a name.
  [[nodiscard]] bool recurs(const FootRow& row, std::size_t column) const {
    for (TableRecords other = layout_.rows(source_); other.next();) {
      if (other.start() != row.start && column < other.extent() &&
          other.cells()[column].text == row.cells[column].text)
        return true;
    }
    return false;
  }

  /// Whatever the label. A few small whole numbers add up by chance, as 1, 2, 3 and 6 do.
  [[nodiscard]] Certainty by_sums(const FootRow& row) const {
    constexpr std::size_t kEnoughRows = 5;
    const Agreement sums = compare(row, Statistic::kSum);
    if (sums.stand_out == 0 || sums.differ > 0) return Certainty::kData;
    const bool proved =
        is_set_apart(row) || (sums.stand_out > 1 && (rows_ >= kEnoughRows || sums.fractions));
    return proved ? Certainty::kProved : Certainty::kLikely;
  }

  [[nodiscard]] Certainty by_label(const FootRow& row) const {
    const auto label = word_in(row);
    if (!label) return Certainty::kData;
    if (label->column >= columns_.size()) return Certainty::kProved;
    if (recurs(row, label->column)) return Certainty::kData;
    if (columns_[label->column].is_numeric()) return Certainty::kProved;

    // A row of totals may hold means, or anything, where a sum would make no sense.
    const Agreement numbers = compare(row, label->word.statistic);
    const bool agrees = numbers.agree > 0 && rows_ > 1 &&
                        (numbers.differ == 0 ||
                         (label->word.statistic == Statistic::kSum && numbers.stand_out > 0) ||
                         numbers.agree > numbers.differ);
    const bool apart = is_set_apart(row);
    if (label->word.may_be_name ? agrees && apart : agrees || apart) return Certainty::kProved;
    return agrees ? Certainty::kLikely : Certainty::kLabelled;
  }

  [[nodiscard]] Certainty certainty(const FootRow& row) const {
    return std::max(by_sums(row), by_label(row));
  }

  [[nodiscard]] bool are_summaries(std::span<const FootRow> rows) const {
    Certainty most = Certainty::kData;
    for (const FootRow& row : rows) {
      const Certainty own = certainty(row);
      if (own < (most == Certainty::kData ? Certainty::kLikely : Certainty::kLabelled))
        return false;
      const bool second = most == Certainty::kLikely && own == Certainty::kLikely;
      most = second ? Certainty::kProved : std::max(most, own);
    }
    return most == Certainty::kProved;
  }

  [[nodiscard]] bool is_doubtful(const FootRow& row) const {
    const Certainty own = certainty(row);
    const auto label = word_in(row);
    return own == Certainty::kLikely ||
           (own == Certainty::kLabelled && label && !label->word.may_be_name);
  }

  const TableSource& source_;
  const TableLayout& layout_;
  /// The last rows.
  std::vector<FootRow> foot_;
  DecimalMarks marks_;
  /// Of the rows that have been added.
  std::vector<ColumnTally> columns_;
  std::size_t rows_ = 0;
  bool has_blanks_ = false;
};

}  // namespace

SummaryRows find_summary_rows(const TableSource& source, const TableLayout& layout,
                              MarksInUse precedent) {
  return SummaryFinder(source, layout).find(precedent);
}

}  // namespace brood::detail
