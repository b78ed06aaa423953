#include "encoding_code.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "c_source.hpp"
#include "escape.hpp"

namespace brood::detail {
namespace {

constexpr std::string_view kCCategory = R"(
/* The value of a cell in a column of categories. It is -1, which sets no indicator, for a gap or a
   text that training did not see. Spaces are ignored, and the case of A to Z unless it matters. */
int brood_category(int input, const char *text) {
  for (int k = 0, place = 0; k < (int)(sizeof brood_categories / sizeof *brood_categories); ++k) {
    const char *a = brood_categories[k].text, *b = text;
    if (brood_categories[k].input != input) continue;
    for (;; ++a, ++b) {
      while (*a == ' ') ++a;
      while (*b == ' ') ++b;
      const int folds = !brood_categories[k].case_matters && (*a | 32) >= 'a' && (*a | 32) <= 'z';
      if (*a != *b && !(folds && (*a | 32) == (*b | 32))) break;
      if (*a == 0) return place;
    }
    ++place;
  }
  return -1;
}

)";

constexpr std::string_view kCDays =
    R"(/* The value of a date: its days since 1970-01-01. A time of day adds a fraction. */
double brood_days(long year, int month, int day) {
  const long years = month < 3 ? year - 1 : year;
  const long before = years * 365 + years / 4 - years / 100 + years / 400;
  return (double)(before + (153 * ((month + 9) % 12) + 2) / 5 + day - 719469);
}

)";

constexpr std::string_view kPythonNumbers = R"py(
GAPS = {"", "?", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "#N/A", "#NUM!",
        "\\N", "#VALUE!", "#DIV/0!", "#REF!", "None", "none", "NaT", "na", "n.a.", "N.A.", ".",
        "missing", "Missing"}


def _numbers(cells, fill, read=float):
    if cells.dtype.kind not in "fiub":
        cells = [np.nan if str(cell).strip() in GAPS else read(cell) for cell in cells]
    cells = np.asarray(cells, dtype=np.float64)
    return np.where(np.isnan(cells), fill, cells)

)py";

constexpr std::string_view kPythonIndicator = R"py(
def _indicator(cells, category, case_matters):
    """A gap, and a category that training did not see, set no indicator."""
    import re
    import unicodedata

    def key(cell):
        text = re.sub(r"^(-?\d+)(?:[.,]0+|[.,](\d*?)0*)$", r"\1.\2", str(cell).strip()).rstrip(".")
        return unicodedata.normalize("NFD", text if case_matters else "".join(text.casefold().split()))

    wanted = key(category)
    return np.array([cell is not None and key(cell) == wanted for cell in cells], dtype=np.float64)

)py";

constexpr std::string_view kPythonDays = R"py(
def _days(cell, order):
    """Since 1970-01-01 at 0:00 UTC. `order` is that of the training table's day, month and year."""
    import datetime
    import re

    text, *time = re.split(r"[t ](?=\d+:)", str(cell).strip().lower(), maxsplit=1)
    months = "jan feb mar apr may jun jul aug sep oct nov dec".split()
    named = [k + 1 for k, name in enumerate(months) if name in text]
    named += [3 * int(quarter) - 2 for quarter in re.findall(r"q(\d)", text)]
    numbers = re.findall(r"\d+", re.sub(r"q\d", "", text))
    if len(numbers[0]) == 4:
        order = "yd" if named else "ymd"
    elif named or len(numbers) == 2:
        order = "dy" if named else "my"
    elif int(numbers[1]) > 12 or (int(numbers[0]) > 12 and order != "ymd"):
        order = "mdy" if int(numbers[1]) > 12 else "dmy"
    elif order == "auto":
        raise ValueError(f"the day and month of {cell!r} could be swapped; write it as 2020-01-31")
    fields = {"d": 1, "m": named and named[0], **dict(zip(order, map(int, numbers)))}
    year = fields["y"] + (0 if fields["y"] > 99 else 2000 if fields["y"] < 69 else 1900)
    days = (datetime.date(year, fields["m"], fields["d"]) - datetime.date(1970, 1, 1)).days
    if not time:
        return days
    clock, half, sign, zone = re.fullmatch(r"([\d:.]+) *([ap]m)?(?:z|utc|gmt|([+-])(.+))?", time[0]).groups()
    seconds = sum(float(part) * unit for part, unit in zip(clock.split(":"), (3600, 60, 1)))
    if half:
        seconds = seconds % 43200 + (43200 if half == "pm" else 0)
    if sign:
        seconds -= int(sign + "1") * (3600 * int(zone[:2]) + 60 * int(zone[2:].lstrip(":") or 0))
    return days + seconds / 86400

)py";

}  // namespace

std::string encoding_remarks(const TableEncoding& encoding, std::span<const std::size_t> features,
                             std::string_view comment) {
  std::string text;
  for (const std::size_t place : encoding.columns_of(features)) {
    const InputColumn& column = encoding.columns()[place];
    const bool dated = column.kind == InputColumn::Kind::date;
    if (column.kind != InputColumn::Kind::number || column.had_gaps)
      text += fmt::format("{} {}{}\n", comment, column.gap_rule(),
                          dated ? "; dates differ by days" : "");
  }
  return text;
}

std::string c_feature(const TableEncoding& encoding, std::size_t feature, std::string_view values,
                      bool doubles) {
  const auto [place, category] = encoding.features()[feature];
  const InputColumn& column = encoding.columns()[place];
  std::string value = fmt::format("{}[{}]", values, place);
  if (column.kind == InputColumn::Kind::category) return fmt::format("{} == {}", value, category);
  if (std::isnan(column.fill)) return value;
  const std::string filled = fmt::format(
      "{0} == {0} ? {0} : {1}", value,
      doubles ? fmt::format("{:#}", column.fill) : c_float(static_cast<float>(column.fill)));
  return column.origin == 0 ? filled : fmt::format("({}) - {:#}", filled, column.origin);
}

std::string c_value_functions(const TableEncoding& encoding) {
  std::vector<std::string> categories;
  for (const auto [place, category] : encoding.features()) {
    const InputColumn& column = encoding.columns()[place];
    if (column.kind == InputColumn::Kind::category)
      categories.push_back(fmt::format("{{{}, {:d}, {}}}", place, column.case_matters,
                                       c_string(column.categories[category])));
  }
  std::string text(encoding.has(InputColumn::Kind::date) ? kCDays : "");
  if (categories.empty()) return text;
  return text +
         c_table("static const struct {\n  int input, case_matters;\n  const char *text;\n}",
                 "brood_categories", categories.size(),
                 [&](std::size_t i) { return categories[i]; }) +
         std::string(kCCategory);
}

std::string python_feature(const TableEncoding& encoding, std::size_t feature) {
  const auto [place, category] = encoding.features()[feature];
  const InputColumn& column = encoding.columns()[place];
  if (column.kind == InputColumn::Kind::category) {
    return fmt::format("_indicator(X[:, {}], {}, {})", place,
                       json_string(column.categories[category]),
                       column.case_matters ? "True" : "False");
  }
  const std::string fill = std::isnan(column.fill) ? "np.nan" : fmt::format("{:#}", column.fill);
  if (column.kind == InputColumn::Kind::number)
    return fmt::format("_numbers(X[:, {}], {})", place, fill);
  return fmt::format(R"(_numbers(X[:, {}], {}, lambda cell: _days(cell, "{}")) - {:#})", place,
                     fill, kDateOrderNames.at(static_cast<std::size_t>(column.order)),
                     column.origin);
}

std::string python_value_functions(const TableEncoding& encoding,
                                   std::span<const std::size_t> features) {
  using enum InputColumn::Kind;
  std::set<InputColumn::Kind> kinds;
  for (const std::size_t place : encoding.columns_of(features))
    kinds.insert(encoding.columns()[place].kind);
  return fmt::format(
      "{}{}{}", kinds.contains(number) || kinds.contains(date) ? kPythonNumbers : "\n",
      kinds.contains(category) ? kPythonIndicator : "", kinds.contains(date) ? kPythonDays : "");
}

}  // namespace brood::detail
