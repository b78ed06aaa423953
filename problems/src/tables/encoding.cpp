#include "encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include <brood/internal/formula.hpp>
#include <brood/internal/text.hpp>

namespace brood::detail {

std::string InputColumn::gap_rule() const {
  if (kind == Kind::category)
    return fmt::format("column {}: a gap or an unseen category sets no indicator", quote(name));
  return fmt::format("column {}: a gap is filled with {}", quote(name),
                     kind == Kind::date ? iso_date(fill) : fmt::format("{}", fill));
}

TableEncoding::TableEncoding(std::vector<InputColumn> columns) : columns_(std::move(columns)) {
  for (std::size_t k = 0; k < columns_.size(); ++k) {
    const bool indicators = columns_[k].kind == InputColumn::Kind::category;
    for (std::size_t i = 0; i < (indicators ? columns_[k].categories.size() : 1); ++i)
      features_.push_back({k, i});
  }
}

TableEncoding TableEncoding::plain(const std::vector<std::string>& names) {
  std::vector<InputColumn> columns(names.size());
  for (std::size_t k = 0; k < names.size(); ++k) columns[k].name = names[k];
  return TableEncoding(std::move(columns));
}

std::vector<std::string> TableEncoding::column_names() const {
  std::vector<std::string> names(columns_.size());
  std::ranges::transform(columns_, names.begin(), &InputColumn::name);
  return names;
}

std::vector<std::string> TableEncoding::feature_names() const {
  std::vector<std::string> names(features_.size());
  std::ranges::transform(features_, names.begin(), [this](const Feature& feature) {
    const InputColumn& column = columns_[feature.column];
    if (column.kind == InputColumn::Kind::number) return column.name;
    return fmt::format("[{} {}]", formula_name(column.name),
                       column.kind == InputColumn::Kind::date
                           ? "- " + iso_date(column.origin)
                           : "= " + in_quotes(column.categories[feature.category]));
  });
  return names;
}

std::vector<std::size_t> TableEncoding::all_features() const {
  std::vector<std::size_t> all(features_.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<std::size_t> TableEncoding::columns_of(std::span<const std::size_t> features) const {
  std::set<std::size_t> columns;
  for (const std::size_t feature : features) columns.insert(features_[feature].column);
  return {columns.begin(), columns.end()};
}

bool TableEncoding::has(InputColumn::Kind kind) const {
  return std::ranges::find(columns_, kind, &InputColumn::kind) != columns_.end();
}

void TableEncoding::apply(TableRows& table) const {
  const Rows<const double> values = table.view();
  const std::size_t width = table.width - columns_.size() + features_.size();
  // Without indicators each value keeps its place, and a long table is not held twice.
  const bool in_place = !has(InputColumn::Kind::category);
  std::vector<double> wider(in_place ? 0 : values.count * width);
  const Rows<double> to = in_place ? table.view() : rows(std::span(wider), width);
  for (std::size_t row = 0; row < values.count; ++row) {
    for (std::size_t k = 0; const auto [place, category] : features_) {
      const InputColumn& column = columns_[place];
      const double value = values[row][place];
      to[row][k++] = column.kind == InputColumn::Kind::category
                         ? (value == static_cast<double>(category) ? 1 : 0)
                         : (std::isnan(value) ? column.fill : value) - column.origin;
    }
    for (std::size_t k = features_.size(); k < width; ++k)
      to[row][k] = values[row][k - features_.size() + columns_.size()];
  }
  if (!in_place) table.cells = std::move(wider);
  table.width = width;
}

namespace {

/// An InputColumn but for its texts.
struct SavedColumn {
  double fill;
  double origin;
  std::uint32_t categories;
  InputColumn::Kind kind;
  DateOrder order;
  std::uint8_t had_gaps;
  std::uint8_t case_matters;
};

}  // namespace

void TableEncoding::save(Archive& archive) const {
  std::vector<SavedColumn> saved;
  std::vector<std::string> categories;
  for (const InputColumn& own : columns_) {
    saved.push_back({own.fill, own.origin, static_cast<std::uint32_t>(own.categories.size()),
                     own.kind, own.order, static_cast<std::uint8_t>(own.had_gaps),
                     static_cast<std::uint8_t>(own.case_matters)});
    categories.insert(categories.end(), own.categories.begin(), own.categories.end());
  }
  archive.put_texts("table.inputs", column_names());
  archive.put("table.encoding", std::span(saved));
  archive.put_texts("table.categories", categories);
}

TableEncoding TableEncoding::load(const Archive& archive) {
  constexpr double kMaxDays = 4e6;
  const std::vector<std::string> names = archive.texts("table.inputs");
  if (!archive.has("table.encoding")) return plain(names);
  const auto saved = archive.array<SavedColumn>("table.encoding");
  const std::vector<std::string> categories = archive.texts("table.categories");
  require(saved.size() == names.size(), "the champion's file is damaged");
  std::span left(categories);
  std::vector<InputColumn> columns;
  for (const SavedColumn& own : saved) {
    require(own.kind <= InputColumn::Kind::category && own.order <= DateOrder::ymd &&
                own.categories <= left.size() && std::abs(own.origin) < kMaxDays &&
                (own.kind != InputColumn::Kind::date || std::abs(own.fill) < kMaxDays),
            "the champion's file is damaged");
    columns.push_back({names[columns.size()],
                       own.kind,
                       own.fill,
                       own.had_gaps != 0,
                       own.origin,
                       own.order,
                       {left.begin(), left.begin() + own.categories},
                       own.case_matters != 0});
    left = left.subspan(own.categories);
  }
  return TableEncoding(std::move(columns));
}

}  // namespace brood::detail
