#include "column_values.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "numerals.hpp"
#include "unicode.hpp"

namespace brood::detail {
namespace {

/// The value of each distinct text.
std::vector<double> distinct_values(const TableReader& table, std::size_t place,
                                    const InputColumn& column, const Labels& texts) {
  std::vector<double> values(texts.names.size(), NAN);
  if (column.kind == InputColumn::Kind::date) {
    const auto order = static_cast<std::size_t>(order_of(table, place, texts, column.order));
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = scan_date(texts.names[i]).value_or(DateReadings()).at(order).value_or(NAN);
    return values;
  }
  std::unordered_map<std::u32string, double> known;
  for (const std::string& name : column.categories)
    known.emplace(category_key(name, column.case_matters), known.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    const auto found = known.find(category_key(texts.names[i], column.case_matters));
    if (found != known.end()) values[i] = found->second;
  }
  return values;
}

std::vector<double> numbers_in(const TableReader& table, std::span<const std::size_t> places,
                               Gaps gaps) {
  if (places.empty()) return {};
  std::vector<double> numbers =
      gaps == Gaps::none ? table.numbers(places) : table.numbers_or_gaps(places);
  const auto endless =
      std::ranges::find_if(numbers, [](double value) { return std::isinf(value); });
  if (gaps == Gaps::any || endless == numbers.end()) return numbers;
  const auto at = static_cast<std::size_t>(endless - numbers.begin());
  throw table.error_at(at / places.size(), places[at % places.size()],
                       "is not a finite number that a double can hold");
}

}  // namespace

std::vector<double> read_values(const TableReader& table, std::span<const InputColumn> columns,
                                std::span<const std::size_t> wanted, Gaps gaps) {
  struct Group {
    std::vector<std::size_t> own;
    std::vector<std::size_t> in_table;
  } numeric, textual;
  for (const std::size_t k : wanted) {
    Group& group = columns[k].kind == InputColumn::Kind::number ? numeric : textual;
    group.own.push_back(k);
    group.in_table.push_back(table.column(columns[k].name));
  }
  std::vector<double> numbers = numbers_in(table, numeric.in_table, gaps);
  if (numeric.own.size() == columns.size()) return numbers;

  std::vector<double> cells(table.rows() * columns.size());
  const Rows<double> values = rows(std::span(cells), columns.size());
  for (std::size_t i = 0; i < numbers.size(); ++i)
    values[i / numeric.own.size()][numeric.own[i % numeric.own.size()]] = numbers[i];
  for (std::size_t k = 0; const Labels& texts : table.texts(textual.in_table)) {
    const std::vector<double> distinct =
        distinct_values(table, textual.in_table[k], columns[textual.own[k]], texts);
    for (std::size_t row = 0; const std::uint32_t index : texts.indices)
      values[row++][textual.own[k]] = index == Labels::kGap ? NAN : distinct[index];
    ++k;
  }
  return cells;
}

DateOrder order_of(const TableReader& table, std::size_t column, const Labels& dates,
                   DateOrder precedent) {
  const auto error = [&](std::size_t index, std::string_view fault) {
    return table.error_at(first_row_of(dates, index), column, fault);
  };
  std::vector<DateReadings> all;
  std::vector<std::size_t> orders{0, 1, 2, 3};
  for (std::size_t i = 0; i < dates.names.size(); ++i) {
    const DateReadings& own = all.emplace_back(scan_date(dates.names[i]).value_or(DateReadings()));
    if (own == DateReadings() && std::isnan(gap_value(dates.names[i]).value_or(0))) continue;
    if (own == DateReadings()) throw error(i, "is not a date");
    std::erase_if(orders, [&](std::size_t order) { return !own.at(order); });
    if (orders.empty())
      throw error(i, "has its day and month in another order than the dates above");
  }
  if (std::ranges::find(orders, static_cast<std::size_t>(precedent)) != orders.end())
    return precedent;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto differs = [&](std::size_t order) {
      return all[i].at(order) != all[i].at(orders[0]);
    };
    if (std::ranges::any_of(orders, differs)) {
      throw error(i,
                  "is a date whose day and month could be swapped; write dates as 2020-01-31, or "
                  "give the run --date-order");
    }
  }
  return static_cast<DateOrder>(orders.front());
}

std::u32string category_key(std::string_view text, bool case_matters) {
  const auto numeral = scan_numeral(text);
  if (const auto number =
          numeral && !numeral->ambiguous ? canonical_spelling(*numeral) : std::nullopt)
    return decomposed(*number);
  return case_matters ? decomposed(text) : fold_name(text);
}

std::size_t first_row_of(const Labels& texts, std::size_t index) {
  return std::ranges::find(texts.indices, index) - texts.indices.begin();
}

}  // namespace brood::detail
