#include "layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include <brood/internal/text.hpp>

#include "numerals.hpp"
#include "records.hpp"

namespace brood::detail {
namespace {

constexpr std::string_view kDelimiters = ",;\t";
constexpr std::size_t kSampledRecords = 1000;

enum class Kind : std::uint8_t { kEmpty, kMissing, kNumber, kText };

/// What matters here of a record.
struct RecordShape {
  std::size_t start = 0;
  std::vector<Kind> kinds;
  std::size_t extent = 0;
  std::size_t filled = 0;
  std::size_t numbers = 0;
  std::size_t quoted_numbers = 0;
  std::size_t texts = 0;
  /// How many cells count 0, 1, 2..., as the names that pandas makes up do.
  std::size_t counted = 0;
  std::optional<std::size_t> leading_count;
  std::string_view last_text;
  bool has_fraction = false;
  bool comment = false;
  bool starts_quoted = false;
  bool follows_blank = false;
  /// Whether unquoted text holds a delimiter, which hints that it was split at the wrong one.
  bool stray_delimiter = false;

  [[nodiscard]] bool looks_like_data() const { return numbers > 0 || texts == 0; }
};

/// As in "5 2", which is what commas make of "1,5 2,5".
bool is_several_numbers(std::string_view text) {
  const std::vector<std::string_view> pieces = split(text, " ");
  return pieces.size() > 1 && std::ranges::all_of(pieces, [](std::string_view piece) {
           return scan_numeral(piece).has_value();
         });
}

RecordShape sketch_of(const TableRecords& record) {
  const TableCell& first = record.cells().front();
  RecordShape sketch;
  sketch.start = record.start();
  sketch.extent = record.extent();
  sketch.comment = !first.quoted && first.text.starts_with('#') && !means_missing(first.text);
  sketch.leading_count = parse_number<std::size_t>(first.text);
  sketch.starts_quoted = first.quoted;
  sketch.follows_blank = record.follows_blank();
  for (const TableCell& cell : record.cells()) {
    if (!cell.text.empty()) ++sketch.filled;
    if (means_gap(cell.text)) {
      sketch.kinds.push_back(cell.text.empty() ? Kind::kEmpty : Kind::kMissing);
    } else if (const auto numeral = scan_numeral(cell.text)) {
      sketch.has_fraction = sketch.has_fraction || !numeral->fraction.empty();
      sketch.kinds.push_back(Kind::kNumber);
      ++sketch.numbers;
      if (cell.quoted) ++sketch.quoted_numbers;
      if (parse_number<std::size_t>(cell.text) == sketch.counted) ++sketch.counted;
    } else {
      sketch.kinds.push_back(Kind::kText);
      ++sketch.texts;
      sketch.last_text = cell.text;
      if (!cell.quoted && (cell.text.find_first_of(kDelimiters) != std::string_view::npos ||
                           is_several_numbers(cell.text)))
        sketch.stray_delimiter = true;
    }
  }
  return sketch;
}

bool has_text_above_number(const RecordShape& upper, const RecordShape& lower) {
  for (std::size_t column = 0; column < std::min(upper.extent, lower.extent); ++column) {
    if (upper.kinds[column] == Kind::kText && lower.kinds[column] == Kind::kNumber) return true;
  }
  return false;
}

/// The first records as one delimiter splits them, and how much like a table they then look.
class Reading {
 public:
  Reading(const TableSource& source, std::size_t offset, char delimiter)
      : source_(&source), delimiter_(delimiter) {
    TableRecords records(source, offset, delimiter);
    while (sample_.size() < kSampledRecords && records.next_leniently())
      sample_.push_back(sketch_of(records));
    if (sample_.empty()) source.fail("the table is empty");
    extent_ = usual_extent();
    top_ = extent_ > 1 ? top_of_columns() : top_of_one_column();
    if (top().comment && top_ + 1 < sample_.size() && !sample_[top_ + 1].comment) ++top_;
    has_header_ = holds_names(top_) || find_header_above();
    if (has_header_) return;
    while (top_ > 0 && is_row_with_gaps(sample_[top_ - 1])) --top_;
    for (std::size_t at = top_; at > 0 && !commented_; --at)
      commented_ = header_in(sample_[at - 1]);
  }

  [[nodiscard]] char delimiter() const { return delimiter_; }
  [[nodiscard]] bool has_header() const { return has_header_ || commented_; }
  [[nodiscard]] bool has_numbers() const {
    return std::ranges::any_of(rows(), [](const RecordShape& row) { return row.numbers > 0; });
  }

  /// Throws InputError if the header, or else the first row, is malformed.
  [[nodiscard]] TableLayout layout() const {
    TableRecords first(*source_, top().start, delimiter_);
    first.next();
    if (commented_) return *commented_;
    TableLayout layout{.delimiter = delimiter_,
                       .kind = has_header_ ? Header::kPlain : Header::kNone,
                       .header = top().start,
                       .body = has_header_ ? first.end() : top().start};
    if (has_row_names()) layout.names.emplace_back();
    for (const TableCell& cell : first.cells()) {
      layout.names.push_back(has_header_ ? cell.unescaped()
                                         : fmt::format("x{}", layout.names.size()));
    }
    return layout;
  }

  [[nodiscard]] bool is_plausible() const {
    if (delimiter_ != kNoDelimiter) return top().kinds.size() > 1;
    return !top().stray_delimiter && std::ranges::none_of(rows(), &RecordShape::stray_delimiter);
  }

  /// Grows with the rows that fit the header, are split cleanly and hold numbers.
  [[nodiscard]] int score() const {
    const std::size_t unnamed = has_row_names() ? 1 : 0;
    int score = has_header() ? 1 : 0;
    for (const RecordShape& row : rows()) {
      if (row.comment && !has_header_) continue;
      const bool fits =
          row.kinds.size() >= top().extent && row.extent <= top().kinds.size() + unnamed;
      const bool clean = !row.stray_delimiter;
      // Splitting 1,5;2,5 at its commas also yields numbers, but no header.
      const bool numeric = row.numbers > 0 && (clean || has_header());
      score += fits ? 1 + (clean ? 1 : 0) + (numeric ? 1 : 0) : -1;
    }
    return score;
  }

 private:
  using Header = TableLayout::Header;

  [[nodiscard]] const RecordShape& top() const { return sample_[top_]; }
  [[nodiscard]] std::span<const RecordShape> rows() const {
    return std::span(sample_).subspan(top_ + (has_header_ ? 1 : 0));
  }

  /// The commonest, and of those the widest. Records with numbers count more than titles do.
  [[nodiscard]] std::size_t usual_extent() const {
    std::map<std::size_t, std::size_t, std::greater<>> votes{{1, 0}};
    for (const RecordShape& record : sample_) {
      if (record.kinds.size() > 1 && !record.comment)
        votes[record.extent] += record.numbers > 0 ? 2 : 1;
    }
    return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  }

  /// The first record that is neither a comment nor a title.
  [[nodiscard]] std::size_t top_of_columns() const {
    for (std::size_t at = 0; at < sample_.size(); ++at) {
      const RecordShape& record = sample_[at];
      const bool spans = record.extent >= extent_ && (record.filled > 1 || extent_ == 2);
      if (spans && !record.comment && !has_header_below(at)) return at;
    }
    return 0;
  }

  /// Tells a title that is as wide as the rows, such as "Results, March" above two columns.
  [[nodiscard]] bool has_header_below(std::size_t at) const {
    if (at + 2 >= sample_.size()) return false;
    const RecordShape& next = sample_[at + 1];
    const RecordShape& row = sample_[at + 2];
    if (next.comment || next.texts < next.filled || next.extent < extent_ ||
        !has_text_above_number(next, row))
      return false;
    // Without one of these signs, the lower record might hold units.
    const RecordShape& title = sample_[at];
    const bool set_apart = next.follows_blank && !row.follows_blank;
    return set_apart || title.filled < next.filled || title.extent > row.kinds.size() ||
           title.numbers > 0;
  }

  /// Width cannot tell a title here, so it is the last text above a run of numbers to the end.
  [[nodiscard]] std::size_t top_of_one_column() const {
    const auto data = std::ranges::find_if(sample_, &RecordShape::looks_like_data);
    const bool numbers_follow =
        data != sample_.begin() && data != sample_.end() &&
        std::all_of(data, sample_.end(), std::mem_fn(&RecordShape::looks_like_data)) &&
        std::any_of(data, sample_.end(), [](const RecordShape& row) { return row.numbers > 0; });
    if (numbers_follow) return static_cast<std::size_t>(data - sample_.begin()) - 1;
    const auto first = std::ranges::find(sample_, false, &RecordShape::comment);
    return first == sample_.end() ? 0 : static_cast<std::size_t>(first - sample_.begin());
  }

  /// Names may be numbers, such as years, if something else sets them apart from the rows.
  [[nodiscard]] bool holds_names(std::size_t at) const {
    const RecordShape& record = sample_[at];
    if (!record.looks_like_data()) return true;
    if (record.numbers == 0 || at + 1 == sample_.size()) return false;
    const RecordShape& below = sample_[at + 1];
    const bool quoted = record.quoted_numbers == record.numbers && below.quoted_numbers == 0;
    return quoted || is_made_up(at) || has_text_above_number(record, below);
  }

  /// Tells the names 0, 1, 2 that pandas makes up from a row of the same numbers.
  [[nodiscard]] bool is_made_up(std::size_t at) const {
    const RecordShape& record = sample_[at];
    if (record.counted != record.numbers) return false;
    if (record.kinds.front() == Kind::kEmpty) return true;
    if (record.counted <= 2) return false;
    if (record.texts == 0) return sample_[at + 1].has_fraction;
    return std::ranges::count(sample_, record.last_text, &RecordShape::last_text) == 1;
  }

  /// A header passes for a title if it is too short.
  bool find_header_above() {
    for (std::size_t at = top_; at-- > 0;) {
      if (sample_[at].comment) break;
      if (!holds_names(at)) continue;
      const bool header = sample_[at].filled > 1;
      if (header) top_ = at;
      return header;
    }
    return false;
  }

  /// Without a header, a first row whose last cells are empty passes for a title.
  [[nodiscard]] bool is_row_with_gaps(const RecordShape& record) const {
    return !record.comment && record.kinds.size() == top().kinds.size() &&
           !has_text_above_number(record, top());
  }

  /// A comment with a name for each column. numpy.savetxt writes it as given, so its delimiter need
  /// not be that of the rows.
  [[nodiscard]] std::optional<TableLayout> header_in(const RecordShape& comment) const {
    if (!comment.comment) return std::nullopt;
    const std::size_t hash = source_->text().find('#', comment.start);
    // The sign is part of a name such as "# of rooms".
    const bool is_word = source_->text().substr(hash).starts_with("# of ");
    for (const char delimiter : {delimiter_, ',', ';', '\t', kSpaces}) {
      TableRecords record(*source_, hash + (is_word ? 0 : 1), delimiter);
      if (!record.next_leniently() || record.follows_blank()) continue;
      const RecordShape sketch = sketch_of(record);
      const bool fits = sketch.extent >= extent_ && sketch.extent <= top().kinds.size();
      const bool words = delimiter == kSpaces
                             ? sketch.numbers == 0 && !sketch.stray_delimiter
                             : sketch.numbers == 0 || has_text_above_number(sketch, top());
      if (!fits || !words) continue;
      TableLayout layout{delimiter_, Header::kComment, comment.start, top().start};
      for (const TableCell& cell : record.cells()) layout.names.push_back(cell.unescaped());
      if (layout.names.front().empty()) layout.names.front() += '#';
      return layout;
    }
    return std::nullopt;
  }

  /// R quotes row names, and between spaces R and pandas count the rows. Any other extra cell might
  /// come from a decimal comma or a space in a name.
  [[nodiscard]] bool has_row_names() const {
    if (!has_header_ || rows().empty() || extent_ <= top().kinds.size()) return false;
    const std::size_t first = rows().front().leading_count == 0U ? 0 : 1;
    for (std::size_t at = 0; at < rows().size(); ++at) {
      const RecordShape& row = rows()[at];
      const bool named = (top().starts_quoted && row.starts_quoted) ||
                         (delimiter_ == kSpaces && row.leading_count == first + at);
      if (!named || row.kinds.size() != top().kinds.size() + 1) return false;
    }
    return true;
  }

  const TableSource* source_;
  char delimiter_;
  std::vector<RecordShape> sample_;
  std::size_t extent_ = 0;
  /// The header or, if there is none, the first row.
  std::size_t top_ = 0;
  bool has_header_ = false;
  /// Where the names are in a comment instead.
  std::optional<TableLayout> commented_;
};

/// The delimiter that Excel's "sep=;" names.
std::optional<char> declared_delimiter(std::string_view line) {
  constexpr std::string_view kKey = "sep=";
  if (line.starts_with('"')) line.remove_prefix(1);
  if (!line.starts_with(kKey) || line.size() == kKey.size()) return std::nullopt;
  const char delimiter = line[kKey.size()];
  const bool alone = line.find_first_not_of(",;\t \"", kKey.size() + 1) == std::string_view::npos;
  return alone && delimiter != '"' ? std::optional(delimiter) : std::nullopt;
}

/// By a comma, a semicolon, a tab or nothing.
Reading delimited_reading(const TableSource& source) {
  std::vector<Reading> readings;
  for (const char delimiter : kDelimiters) {
    Reading reading(source, 0, delimiter);
    if (reading.is_plausible()) readings.push_back(std::move(reading));
  }
  Reading unsplit(source, 0, kNoDelimiter);
  if (readings.empty()) return unsplit;
  std::ranges::sort(readings, std::greater<>(), [](const Reading& reading) {
    return std::tuple(reading.score(), reading.has_header(), -reading.delimiter());
  });
  const Reading& best = readings.front();
  if (unsplit.is_plausible() && unsplit.score() > best.score()) return unsplit;

  if (readings.size() > 1 && readings[1].score() == best.score() && best.score() > 1 &&
      best.has_header() && readings[1].has_header()) {
    source.fail_at(best.layout().header,
                   fmt::format("either {} or {} could separate the cells; say which in a first "
                               "line such as sep={}",
                               quote(std::string(1, best.delimiter())),
                               quote(std::string(1, readings[1].delimiter())), best.delimiter()));
  }
  return best;
}

}  // namespace

TableLayout find_layout(const TableSource& source) {
  const std::string_view first_line = Lines(source.text()).next().value_or("");
  if (const auto delimiter = declared_delimiter(first_line))
    return Reading(source, first_line.size(), *delimiter).layout();

  const Reading delimited = delimited_reading(source);
  // Spaces are in all kinds of text, so they must yield numbers, and do better than a delimiter.
  const Reading spaced(source, 0, kSpaces);
  const int lead = spaced.score() - delimited.score();
  const bool better = lead > 0 || (lead == 0 && delimited.delimiter() == kNoDelimiter);
  return (better && spaced.is_plausible() && spaced.has_numbers() ? spaced : delimited).layout();
}

}  // namespace brood::detail
