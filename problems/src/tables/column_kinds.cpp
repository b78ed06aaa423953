#include "column_kinds.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include <brood/internal/text.hpp>

#include "column_values.hpp"
#include "numerals.hpp"
#include "unicode.hpp"

namespace brood::detail {
namespace {

/// Up to so many distinct cells may be categories, even if they look like numbers.
constexpr std::size_t kFewCategories = 12;

/// What stands around a number, as in $5, 5% and 5 kg; empty for any other text.
std::string unit_in(std::string_view text) {
  constexpr std::size_t kLongestUnit = 8;
  const std::size_t begin = text.find_first_of("0123456789");
  if (begin == std::string_view::npos) return {};
  const std::size_t end = text.find_last_of("0123456789") + 1;
  std::string unit(text.substr(0, begin));
  std::erase_if(unit, [](char byte) { return byte == '-' || byte == '+' || byte == ' '; });
  // A letter before it makes a code.
  const bool is_money = unit == "$" || unit == "\u20AC" || unit == "\u00A3" || unit == "\u00A5";
  if ((!unit.empty() && !is_money) || text.size() - end > kLongestUnit ||
      !scan_numeral(text.substr(begin, end - begin)))
    return {};
  return unit + std::string(trim(text.substr(end)));
}

/// Counts of rows, and of distinct texts, by what the cells look like.
struct Census {
  struct Count {
    std::size_t rows = 0;
    std::size_t distinct = 0;
    /// The index of the first text, and the fewest rows that any has.
    std::size_t first = 0;
    std::size_t rarest = ~std::size_t{0};

    void add(std::size_t index, std::size_t count) {
      if (distinct++ == 0) first = index;
      rows += count;
      rarest = std::min(rarest, count);
    }
  };

  explicit Census(const Labels& texts) : counts(texts.names.size()) {
    for (const std::uint32_t index : texts.indices) {
      if (index != Labels::kGap) ++counts[index];
    }
    std::map<std::string, Count> units;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      const std::string& text = texts.names[i];
      all.add(i, counts[i]);
      bytes += text.size() * counts[i];
      if (means_gap(text)) continue;
      (scan_numeral(text) ? numbers : words).add(i, counts[i]);
      if (!scan_numeral(text) && scan_date(text)) dates.add(i, counts[i]);
      if (const std::string unit = unit_in(text); !unit.empty()) {
        units[unit].add(i, counts[i]);
        if (units[unit].rows > quantities.rows) quantities = units[unit];
      }
    }
  }

  /// Whether its words are slips, or marks of the user's own, among numbers.
  [[nodiscard]] bool is_numeric() const {
    constexpr std::size_t kFewWords = 5;
    constexpr std::size_t kOften = 3;
    // As in 2, 4 and "5 or more".
    if (all.distinct <= kFewCategories && words.rarest >= kOften) return false;
    if (words.distinct > kFewWords) return numbers.rows >= 9 * words.rows;
    return numbers.rows >= words.rows || numbers.distinct > kFewCategories;
  }

  std::vector<std::size_t> counts;
  std::size_t bytes = 0;
  Count all;
  Count numbers;
  /// All but numbers and gaps.
  Count words;
  Count dates;
  /// With the commonest unit.
  Count quantities;
};

/// Each by its commonest spelling, in an order that the rows' has no part in.
std::vector<std::string> categories_in(const Labels& texts, const Census& census,
                                       bool case_matters) {
  std::map<std::u32string, std::size_t> spellings;
  for (std::size_t i = 0; i < texts.names.size(); ++i) {
    std::size_t& best =
        spellings.try_emplace(category_key(texts.names[i], case_matters), i).first->second;
    if (std::tie(census.counts[i], texts.names[best]) >
        std::tie(census.counts[best], texts.names[i]))
      best = i;
  }
  std::vector<std::string> names;
  names.reserve(spellings.size());
  for (const auto& [key, index] : spellings) names.push_back(texts.names[index]);
  return names;
}

/// In lower case: "PassengerId" has two.
std::vector<std::string> words_in(std::string_view name) {
  std::vector<std::string> words;
  unsigned char before = ' ';
  for (const unsigned char byte : name) {
    const bool starts =
        std::isalnum(before) == 0 || (std::islower(before) != 0 && std::isupper(byte) != 0);
    if (std::isalnum(byte) != 0 && starts) words.emplace_back();
    if (std::isalnum(byte) != 0) words.back() += static_cast<char>(std::tolower(byte));
    before = byte;
  }
  return words;
}

bool says_id(std::span<const std::string> words) {
  return !words.empty() && (words.front() == "id" || words.back() == "id");
}

}  // namespace

ColumnKind kind_of_texts(const TableReader& table, std::size_t place, const Labels& texts,
                         bool categorical, DateOrder order) {
  constexpr std::size_t kSentenceBytes = 40;
  const Census census(texts);
  ColumnKind kind{{.name = table.names()[place]}};
  InputColumn& column = kind.column;
  if (!categorical && 2 * census.dates.rows > census.numbers.rows + census.words.rows) {
    column.kind = InputColumn::Kind::date;
    column.order = order_of(table, place, texts, order);
    return kind;
  }
  const auto slip = [&](const Census::Count& cells, const std::string& fault) {
    return table.error_at(first_row_of(texts, cells.first), place,
                          fault + ", or name the column in --categorical or --ignore");
  };
  if (!categorical && census.is_numeric())
    throw slip(census.words, "is not a number, as other cells are; correct or empty it");
  if (!categorical && 2 * census.quantities.rows > census.all.rows &&
      census.quantities.distinct > kFewCategories)
    throw slip(census.quantities, "is not a number; move its unit to the header");

  column.kind = InputColumn::Kind::category;
  column.categories = categories_in(texts, census, false);
  // Such as the genotypes AA, Aa and aa.
  column.case_matters =
      column.categories.size() == 1 && census.all.distinct > 1 && column.categories[0].size() < 3;
  if (column.case_matters) column.categories = categories_in(texts, census, true);
  const std::size_t count = column.categories.size();
  if (categorical) return kind;
  if (census.bytes > kSentenceBytes * census.all.rows && 10 * count > census.all.rows) {
    kind.left_out = "it is free text";
  } else if (2 * count > census.all.rows && count > 1) {
    kind.left_out = "most rows have a text of their own, as with an identifier";
  } else if (count == 1 && census.all.rows == table.rows()) {
    kind.left_out = "every row has the same text";
  }
  return kind;
}

bool sounds_like_identifier(std::string_view name) {
  static const std::set<std::string, std::less<>> kCounters{
      "idx", "index", "no", "nr", "obs", "record", "row", "rownames", "serial", "unnamed"};
  const std::vector<std::string> words = words_in(name);
  if (words.empty()) return name == "#";
  return says_id(words) || (words.size() <= 2 && kCounters.contains(words.front()));
}

bool is_identifier_column(std::string_view name, std::vector<double> numbers) {
  constexpr std::size_t kMinRows = 10;
  const auto is_whole = [](double number) { return std::trunc(number) == number; };
  if (numbers.size() < kMinRows || !std::ranges::all_of(numbers, is_whole)) return false;
  const auto rows = static_cast<double>(numbers.size());
  std::ranges::sort(numbers);
  numbers.erase(std::ranges::unique(numbers).begin(), numbers.end());
  const auto distinct = static_cast<double>(numbers.size());
  if (says_id(words_in(name))) return distinct >= 0.9 * rows;
  // A counter keeps to about its table's length, of which this may be a part.
  return distinct == rows && numbers.front() >= 0 && numbers.back() <= 2 * rows;
}

}  // namespace brood::detail
