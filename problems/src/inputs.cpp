#include <brood/inputs.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include <brood/error.hpp>
#include <brood/internal/text.hpp>

namespace brood {
namespace {

std::size_t rows_of(const Table::Column& column) {
  return std::visit([](const auto& cells) { return cells.size(); }, column.cells);
}

void append_cell(std::string& text, double number) {
  fmt::format_to(std::back_inserter(text), "{}", number);
}

void append_cell(std::string& text, const std::string& cell) {
  text += '"';
  for (const char letter : cell) text.append(letter == '"' ? 2 : 1, letter);
  text += '"';
}

void check_ports(const std::vector<std::string>& names) {
  detail::require(!names.empty(), "a truth table needs an input and an output");
  for (const std::string& name : names) {
    if (name.empty() || name.find_first_of("# \t\r\n") != std::string::npos)
      throw InputError(
          fmt::format("the name {} must be one word, without '#'", detail::quote(name)));
  }
}

void check_part(std::string_view part, std::size_t width) {
  if (part.size() != width || part.find_first_not_of("01-") != std::string_view::npos)
    throw InputError(fmt::format("{} must be {} of 0, 1 and -", detail::quote(part), width));
}

std::string digits_of(std::uint64_t bits, std::size_t count) {
  std::string digits;
  for (std::size_t k = 0; k < count; ++k) digits += (bits >> k & 1U) != 0 ? '1' : '0';
  return digits;
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  detail::require(!columns_.empty() && rows() > 0, "a table needs a column and a row");
  std::set<std::string_view> names;
  for (const Column& column : columns_) {
    if (column.name.empty() || detail::trim(column.name) != column.name ||
        !names.insert(column.name).second) {
      throw InputError(fmt::format("the column {} needs a name of its own, with no space around it",
                                   detail::quote(column.name)));
    }
    if (rows_of(column) != rows()) {
      throw InputError(fmt::format("the column {} has {} rows, but the first has {}",
                                   detail::quote(column.name), rows_of(column), rows()));
    }
  }
}

std::size_t Table::rows() const { return rows_of(columns_.front()); }

std::string Table::text() const {
  std::string csv;
  const auto add_line = [&](const auto& append) {
    for (const Column& column : columns_) {
      append(column);
      csv += &column == &columns_.back() ? '\n' : ',';
    }
  };
  add_line([&](const Column& column) { append_cell(csv, column.name); });
  for (std::size_t row = 0; row < rows(); ++row) {
    add_line([&](const Column& column) {
      std::visit([&](const auto& cells) { append_cell(csv, cells[row]); }, column.cells);
    });
  }
  return csv;
}

TruthTable::TruthTable(std::vector<std::string> inputs, std::vector<std::string> outputs)
    : inputs_(std::move(inputs)), outputs_(std::move(outputs)) {
  check_ports(inputs_);
  check_ports(outputs_);
}

TruthTable& TruthTable::add(std::string_view inputs, std::string_view outputs) {
  check_part(inputs, inputs_.size());
  check_part(outputs, outputs_.size());
  fmt::format_to(std::back_inserter(rows_), "{} {}\n", inputs, outputs);
  return *this;
}

TruthTable& TruthTable::fill(const std::function<std::uint64_t(std::uint64_t)>& function) {
  detail::require(inputs_.size() <= 20 && outputs_.size() <= 64,
                  "fill() takes up to 20 inputs and 64 outputs");
  for (std::uint64_t bits = 0; bits >> inputs_.size() == 0; ++bits)
    add(digits_of(bits, inputs_.size()), digits_of(function(bits), outputs_.size()));
  return *this;
}

std::string TruthTable::text() const {
  return fmt::format(".i {}\n.o {}\n.ilb {}\n.ob {}\n.type fr\n{}.e\n", inputs_.size(),
                     outputs_.size(), fmt::join(inputs_, " "), fmt::join(outputs_, " "), rows_);
}

std::string Map::text() const { return fmt::format("{}\n", fmt::join(rows_, "\n")); }

}  // namespace brood
