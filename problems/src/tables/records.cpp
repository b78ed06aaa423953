#include "records.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "unicode.hpp"

namespace brood::detail {

std::string TableCell::unescaped() const {
  if (!quoted) return std::string(text);
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    plain += text[at] == '\r' ? '\n' : text[at];
    if (text[at] == '"' || text.substr(at, 2) == "\r\n") ++at;
  }
  return plain;
}

bool TableRecords::next() {
  if (!next_leniently()) return false;
  if (fault_ == Fault::kTooWide)
    source_.fail_at(start_, fmt::format("a table may have at most {} columns", kMaxTableColumns));
  if (fault_ == Fault::kUnclosedQuote) {
    source_.fail_at(source_.offset_of(cells_[faulty_column_].text),
                    fmt::format("column {}: the quote that opens this cell is not closed at its "
                                "end; write a quote inside quotes as \"\"",
                                faulty_column_ + 1));
  }
  return true;
}

bool TableRecords::next_leniently() {
  hollow_before_ = blank_before_ = 0;
  while (at_ < text_.size()) {
    if (skips_comments_ && text_.substr(at_).starts_with("# ")) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
      at_ += text_.substr(at_).starts_with("\r\n") ? 2 : 1;
      continue;
    }
    read_record();
    // A lone "" is how a table of one column writes a missing value.
    const bool lone_quotes = cells_.size() == 1 && cells_.front().quoted;
    if (extent_ > 0 || lone_quotes || fault_ != Fault::kNone) return true;
    ++(cells_.size() > 1 ? hollow_before_ : blank_before_);
  }
  return false;
}

void TableRecords::read_record() {
  cells_.clear();
  extent_ = 0;
  start_ = at_;
  fault_ = Fault::kNone;
  skip_spaces();
  for (bool more = true; more;) {
    const TableCell cell = read_cell();
    if (cells_.size() < kMaxTableColumns) {
      cells_.push_back(cell);
      if (!cell.text.empty()) extent_ = cells_.size();
    } else if (!cell.text.empty()) {
      fault_ = Fault::kTooWide;
      at_ = std::min(text_.find('\n', at_), text_.size());
    }
    skip_spaces();
    if (at_ == text_.size()) return;
    more = text_[at_] != '\r' && text_[at_] != '\n';
    if (more && delimiter_ == kSpaces) continue;
    at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
  }
}

void TableRecords::skip_spaces() {
  if (delimiter_ == kSpaces) at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size());
}

TableCell TableRecords::read_cell() {
  const std::size_t begin = at_;
  at_ = end_of_cell(begin);
  const std::string_view bare = trim_spaces(text_.substr(begin, at_ - begin));
  if (!bare.starts_with('"')) return {bare, false};

  const std::size_t inside = source_.offset_of(bare) + 1;
  const std::size_t close = closing_quote(inside);
  if (close != std::string_view::npos) {
    const std::size_t end = end_of_cell(close + 1);
    if (trim_spaces(text_.substr(close + 1, end - close - 1)).empty()) {
      at_ = end;
      return {trim_spaces(text_.substr(inside, close - inside)), true};
    }
  }
  // In `"Big" Ben` the quotes hide no delimiter, so they are safe to take as text.
  if (close >= at_ && fault_ == Fault::kNone) {
    fault_ = cells_.size() < kMaxTableColumns ? Fault::kUnclosedQuote : Fault::kTooWide;
    faulty_column_ = cells_.size();
  }
  return {bare, false};
}

std::size_t TableRecords::end_of_cell(std::size_t from) const {
  const auto ends = [this, twin = delimiter_ == kSpaces ? '\t' : delimiter_](char byte) {
    return byte == delimiter_ || byte == twin || byte == '\n' || byte == '\r';
  };
  while (from < text_.size() && !ends(text_[from])) ++from;
  return from;
}

std::size_t TableRecords::closing_quote(std::size_t from) const {
  std::size_t at = text_.find('"', from);
  while (at != std::string_view::npos && text_.substr(at, 2) == "\"\"")
    at = text_.find('"', at + 2);
  return at;
}

}  // namespace brood::detail
