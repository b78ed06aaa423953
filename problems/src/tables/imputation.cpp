#include "imputation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

/// The first few, in quotes.
std::string some_of(std::span<const std::string> names) {
  constexpr std::size_t kMaxListed = 8;
  std::vector<std::string> shown(std::min(names.size(), kMaxListed));
  std::ranges::transform(names.first(shown.size()), shown.begin(), quote);
  return fmt::format(
      "{}{}", fmt::join(shown, ", "),
      names.size() > kMaxListed ? fmt::format(" and {} more", names.size() - kMaxListed) : "");
}

/// Keeps the commonest categories of `seen`, and returns each one's new place, or NaN.
std::vector<double> keep_common(InputColumn& column, std::span<const double> seen) {
  constexpr std::size_t kMaxCategories = 100;
  // An indicator of a single row would only learn that row by heart.
  constexpr std::size_t kMinRows = 2;
  std::vector<std::size_t> counts(column.categories.size());
  for (const double value : seen) ++counts[static_cast<std::size_t>(value)];
  std::vector<std::size_t> kept(counts.size());
  std::iota(kept.begin(), kept.end(), 0);
  std::erase_if(kept, [&](std::size_t k) { return counts[k] < kMinRows; });
  std::ranges::stable_sort(kept, std::greater(), [&](std::size_t k) { return counts[k]; });
  kept.resize(std::min(kept.size(), kMaxCategories));
  std::ranges::sort(kept);

  std::vector<double> places(counts.size(), NAN);
  std::vector<std::string> names;
  for (const std::size_t k : kept) {
    places[k] = static_cast<double>(names.size());
    names.push_back(column.categories[k]);
  }
  column.categories = std::move(names);
  return places;
}

std::string category_note(const InputColumn& column, std::size_t found) {
  const std::size_t rare = found - column.categories.size();
  if (rare == found) return "left out, since no category has two training rows";
  return fmt::format(
      "an indicator for {}; a gap or any other text sets none{}", some_of(column.categories),
      rare > 0 ? fmt::format(", nor {} that {} rare in training",
                             rare == 1 ? "does 1 category" : fmt::format("do {} categories", rare),
                             rare == 1 ? "is" : "are")
               : "");
}

/// Empty for plain numbers.
std::string number_note(const InputColumn& column, std::size_t gaps) {
  const bool dated = column.kind == InputColumn::Kind::date;
  std::vector<std::string> parts;
  if (dated) parts.push_back("dates became days since " + iso_date(column.origin));
  if (gaps > 0) {
    parts.push_back(fmt::format("{} filled with {}, the median of the training rows",
                                counted(gaps, "gap"),
                                dated ? iso_date(column.fill) : fmt::format("{}", column.fill)));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

TableEncoding learn_encoding(const TableEncoding& found, Rows<double> values,
                             const std::vector<bool>& held_out, std::vector<std::string>& notes) {
  std::vector<InputColumn> columns = found.columns();
  std::vector<std::string> unchanged;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    InputColumn& column = columns[k];
    std::vector<double> seen;
    std::size_t gaps = 0;
    for (std::size_t row = 0; row < values.count; ++row) {
      gaps += std::isnan(values[row][k]) ? 1 : 0;
      if (!held_out[row] && !std::isnan(values[row][k])) seen.push_back(values[row][k]);
    }
    column.had_gaps = gaps > 0;
    std::string note;
    if (column.kind == InputColumn::Kind::category) {
      const std::vector<double> places = keep_common(column, seen);
      for (std::size_t row = 0; row < values.count; ++row) {
        double& value = values[row][k];
        if (!std::isnan(value)) value = places[static_cast<std::size_t>(value)];
      }
      note = category_note(column, places.size());
    } else {
      const bool empty = seen.empty();
      if (empty) seen.push_back(0);
      const auto median = seen.begin() + (std::ssize(seen) - 1) / 2;
      std::ranges::nth_element(seen, median);
      column.fill = *median;
      if (column.kind == InputColumn::Kind::date)
        column.origin = start_of_year(std::ranges::min(seen));
      note = empty ? "no training row has a value, so it is of no use" : number_note(column, gaps);
    }
    (note.empty() ? unchanged : notes)
        .push_back(note.empty() ? column.name
                                : fmt::format("column {}: {}", quote(column.name), note));
  }
  if (!unchanged.empty() && unchanged.size() < columns.size())
    notes.push_back("numbers that stay as they are: " + some_of(unchanged));
  return TableEncoding(std::move(columns));
}

}  // namespace brood::detail
