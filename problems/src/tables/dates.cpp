#include "dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <chrono>
#include <cmath>
#include <vector>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

namespace chrono = std::chrono;

constexpr double kSecondsInDay = 86'400;

/// The runs of digits and of letters, in lower case. Nothing if another byte is not a `separator`.
std::optional<std::vector<std::string>> fields_of(std::string_view text,
                                                  std::string_view separators) {
  std::vector<std::string> fields;
  int before = 0;
  for (const unsigned char byte : text) {
    const int kind = std::isdigit(byte) != 0 ? 1 : (std::isalpha(byte) != 0 ? 2 : 0);
    if (kind == 0 && separators.find(static_cast<char>(byte)) == std::string_view::npos)
      return std::nullopt;
    if (kind != 0 && kind != before) fields.emplace_back();
    if (kind != 0) fields.back() += static_cast<char>(std::tolower(byte));
    before = kind;
  }
  return fields;
}

/// From 1, or 0 if `word` starts none of `names` with three letters or more.
int place_among(std::string_view word, std::string_view names) {
  for (int place = 1; const std::string_view name : split(names, " ")) {
    if (word.size() >= 3 && name.starts_with(word)) return place;
    ++place;
  }
  return 0;
}

/// As in "9:05", "09:05:30.5 PM" or "21:05:30+01:00".
std::optional<double> seconds_in(std::string_view text) {
  // The value of H:MM, H:MM:SS, or for a zone also HH and HHMM.
  const auto clock = [](std::string_view digits) -> std::optional<double> {
    std::vector<std::string_view> parts = split(digits, ":");
    if (parts.size() == 1 && digits.size() == 4) parts = {digits.substr(0, 2), digits.substr(2)};
    double seconds = 0;
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const auto part = parse_number<double>(parts[k]);
      if (!part || k > 2 || !std::isgreaterequal(*part, 0) || *part >= (k == 0 ? 25 : 61))
        return std::nullopt;
      seconds += *part * std::array{3600, 60, 1}.at(k);
    }
    return seconds;
  };
  const std::size_t end = std::min(text.find_first_not_of("0123456789:."), text.size());
  const std::optional<double> seconds = clock(text.substr(0, end));
  const std::string_view rest = trim(text.substr(end));
  if (!seconds || rest.empty() || rest == "Z" || rest == "UTC" || rest == "GMT") return seconds;
  if (rest == "AM" || rest == "am" || rest == "PM" || rest == "pm")
    return std::fmod(*seconds, kSecondsInDay / 2) +
           (std::tolower(rest[0]) == 'p' ? kSecondsInDay / 2 : 0);
  const std::optional<double> zone = clock(rest.substr(1));
  if (!zone || (rest[0] != '+' && rest[0] != '-')) return std::nullopt;
  return *seconds + (rest[0] == '+' ? -*zone : *zone);
}

/// A date's numbers as they stand, and a month that is named, as "Jan" or "Q1".
struct DateFields {
  std::vector<std::string> numbers;
  int month = 0;

  static std::optional<DateFields> of(std::string_view text) {
    const auto fields = fields_of(text, "-/., ");
    if (!fields) return std::nullopt;
    DateFields date;
    for (auto field = fields->begin(); field != fields->end(); ++field) {
      const int month = place_among(
          *field,
          "january february march april may june july august september october november december");
      const bool is_quarter = *field == "q" && fields->size() == 3 && field + 1 != fields->end() &&
                              field[1].size() == 1 && field[1] >= "1" && field[1] <= "4";
      const bool is_ending = !date.numbers.empty() &&
                             (*field == "st" || *field == "nd" || *field == "rd" || *field == "th");
      if (std::isdigit(field->front()) != 0 && field->size() != 3 && field->size() <= 4) {
        date.numbers.push_back(*field);
      } else if ((month > 0 || is_quarter) && date.month == 0) {
        date.month = is_quarter ? 3 * std::stoi(*++field) - 2 : month;
      } else if (!is_ending &&
                 place_among(*field, "monday tuesday wednesday thursday friday saturday sunday") ==
                     0) {
        return std::nullopt;
      }
    }
    return date;
  }

  /// With the places of its numbers. A day past the last is the first of the month.
  [[nodiscard]] std::optional<double> days(std::size_t year_at, std::size_t month_at,
                                           std::size_t day_at) const {
    constexpr int kFirstShortYear = 69;  // As POSIX has it.
    int year = std::stoi(numbers[year_at]);
    if (numbers[year_at].size() <= 2) year += year < kFirstShortYear ? 2000 : 1900;
    const int own_month = month > 0 ? month : std::stoi(numbers[month_at]);
    const int day = day_at < numbers.size() ? std::stoi(numbers[day_at]) : 1;
    const auto date = chrono::year(year) / std::min(own_month, 99) / std::min(day, 99);
    if (!date.ok()) return std::nullopt;
    return chrono::sys_days(date).time_since_epoch().count();
  }
};

std::optional<DateReadings> readings_of(std::string_view text) {
  const std::optional<DateFields> date = DateFields::of(text);
  if (!date || date->numbers.empty()) return std::nullopt;
  const auto sure = [](std::optional<double> days) { return DateReadings{days, days, days, days}; };
  const std::size_t last = date->numbers.size() - 1;
  const std::size_t parts = date->numbers.size() + (date->month > 0 ? 1 : 0);
  const auto is_long = [](const std::string& number) { return number.size() == 4; };
  const auto years = std::ranges::count_if(date->numbers, is_long);
  if (parts < 2 || parts > 3 || years > 1) return std::nullopt;
  if (is_long(date->numbers.front())) return sure(date->days(0, 1, date->month > 0 ? 1 : 2));
  if (parts == 2 && is_long(date->numbers.back())) return sure(date->days(last, 0, 2));
  if (parts == 2 || date->numbers.back().size() == 1) return std::nullopt;
  if (date->month > 0) return sure(date->days(1, 0, 0));
  // 1.2.10 is a version, and only between hyphens may a short year come first.
  if (years == 0 && text.size() != 8 && text.find('/') == std::string_view::npos)
    return std::nullopt;
  const bool year_may_lead = years == 0 && text.find('-') != std::string_view::npos;
  return DateReadings{std::nullopt, date->days(2, 1, 0), date->days(2, 0, 1),
                      year_may_lead ? date->days(0, 1, 2) : std::nullopt};
}

chrono::year_month_day day_of(double days) {
  return chrono::sys_days(chrono::days(static_cast<int>(std::floor(days))));
}

}  // namespace

std::optional<DateReadings> scan_date(std::string_view text) {
  std::optional<double> seconds = 0;
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos) {
    const std::size_t gap = text.find_last_of("T ", colon);
    if (gap == std::string_view::npos) return std::nullopt;
    seconds = seconds_in(text.substr(gap + 1));
    text = text.substr(0, gap);
  }
  std::optional<DateReadings> readings = readings_of(text);
  if (!readings || !seconds) return std::nullopt;
  for (std::optional<double>& days : *readings) {
    if (days) *days += *seconds / kSecondsInDay;
  }
  return readings;
}

double start_of_year(double days) {
  return static_cast<double>(
      chrono::sys_days(day_of(days).year() / 1 / 1).time_since_epoch().count());
}

std::string iso_date(double days) {
  const chrono::year_month_day date = day_of(days);
  const auto seconds = std::min(std::lround((days - std::floor(days)) * kSecondsInDay), 86'399L);
  return fmt::format(
      "{:04}-{:02}-{:02}{}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()},
      seconds == 0
          ? ""
          : fmt::format(" {:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60));
}

}  // namespace brood::detail
