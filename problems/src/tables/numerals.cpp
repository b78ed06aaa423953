#include "numerals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

constexpr std::string_view kUnicodeMinus = "\u2212";
constexpr std::size_t kGroupDigits = 3;

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

bool take(std::string_view& rest, std::string_view prefix) {
  // Testing the first byte saves most calls of memcmp.
  if (!rest.starts_with(prefix.front()) || !rest.starts_with(prefix)) return false;
  rest.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& rest) {
  const std::string_view digits(rest.begin(), std::ranges::find_if_not(rest, is_digit));
  rest.remove_prefix(digits.size());
  return digits;
}

/// Returns whether it was a minus.
bool take_sign(std::string_view& rest) {
  return !take(rest, "+") && (take(rest, "-") || take(rest, kUnicodeMinus));
}

/// Takes as many groups of three digits as follow `separator`, and counts them.
std::size_t take_groups(std::string_view& rest, std::string_view separator) {
  std::size_t groups = 0;
  for (std::string_view ahead = rest;
       take(ahead, separator) && take_digits(ahead).size() == kGroupDigits; rest = ahead) {
    ++groups;
  }
  return groups;
}

/// Takes the thousands that follow a numeral's first digits, unless they might be its decimals.
void take_thousands(std::string_view& rest, Numeral& numeral) {
  static constexpr std::array<std::string_view, 8> kSeparators{".", ",",      " ",      "\u00A0",
                                                               "'", "\u2009", "\u202F", "\u2019"};
  const auto* separator = std::ranges::find_if(
      kSeparators, [&](std::string_view one) { return rest.starts_with(one); });
  if (separator == kSeparators.end()) return;
  std::string_view ahead = rest;
  const std::size_t groups = take_groups(ahead, *separator);
  if (groups == 0) return;
  if (*separator == "." || *separator == ",") {
    const char decimal = other_mark(separator->front());
    if (groups == 1 && !ahead.starts_with(decimal)) {
      numeral.ambiguous = ahead.empty();
      return;
    }
    numeral.mark = decimal;
  }
  numeral.grouped = true;
  numeral.whole = {numeral.whole.begin(), ahead.begin()};
  rest = ahead;
}

/// As from_chars reads it.
void spell_plainly(const Numeral& numeral, std::string& plain) {
  plain.clear();
  if (numeral.negative) plain += '-';
  for (const char byte : numeral.whole) {
    if (is_digit(byte)) plain += byte;
  }
  plain += '.';
  plain += numeral.fraction;
  if (std::string_view exponent = numeral.exponent; !exponent.empty()) {
    plain += take_sign(exponent) ? "e-" : "e";
    plain += exponent;
  }
}

}  // namespace

std::optional<Numeral> scan_numeral(std::string_view text) {
  Numeral numeral;
  numeral.negative = take_sign(text);
  numeral.whole = take_digits(text);
  const bool may_lead_groups = !numeral.whole.empty() && numeral.whole.size() <= kGroupDigits &&
                               numeral.whole.front() != '0';
  if (may_lead_groups && !text.empty()) take_thousands(text, numeral);

  if (text.starts_with('.') || text.starts_with(',')) {
    if (numeral.mark != 0 && numeral.mark != text.front()) return std::nullopt;
    numeral.mark = text.front();
    text.remove_prefix(1);
    numeral.fraction = take_digits(text);
    if (numeral.mark == ',' && numeral.fraction.empty()) return std::nullopt;
  }
  if (numeral.whole.empty() && numeral.fraction.empty()) return std::nullopt;
  if (take(text, "e") || take(text, "E")) {
    numeral.exponent = text;
    take_sign(text);
    if (take_digits(text).empty()) return std::nullopt;
  }
  if (!text.empty()) return std::nullopt;
  return numeral;
}

Numeral as_thousands(const Numeral& numeral) {
  Numeral thousands = numeral;
  thousands.whole = {numeral.whole.begin(), numeral.fraction.end()};
  thousands.fraction = {};
  thousands.mark = other_mark(numeral.mark);
  return thousands;
}

std::optional<double> to_double(const Numeral& numeral) {
  thread_local std::string plain;  // Saves an allocation for each long numeral.
  spell_plainly(numeral, plain);
  if (const auto value = parse_number<double>(plain)) return value;
  // from_chars also refuses what is merely too near to zero.
  const auto wide = parse_number<long double>(plain);
  if (wide && std::abs(*wide) < 1) return static_cast<double>(*wide);
  return std::nullopt;
}

std::optional<std::string> canonical_spelling(const Numeral& numeral) {
  constexpr int kMaxShift = 40;
  if (numeral.grouped || (numeral.whole.size() > 1 && numeral.whole.front() == '0'))
    return std::nullopt;
  std::string digits(numeral.whole);
  std::erase_if(digits, [](char byte) { return !is_digit(byte); });
  std::size_t point = digits.size();
  digits += numeral.fraction;

  if (std::string_view exponent = numeral.exponent; !exponent.empty()) {
    if (numeral.mark == 0 && is_digit(exponent.front())) return std::nullopt;
    const bool leftwards = take_sign(exponent);
    const auto shift = parse_number<std::size_t>(exponent);
    if (!shift || *shift > kMaxShift) return std::nullopt;
    digits.insert(leftwards ? 0 : digits.size(), *shift, '0');
    if (!leftwards) point += *shift;
  }

  std::string whole = digits.substr(0, point);
  std::string fraction = digits.substr(point);
  whole.erase(0, whole.find_first_not_of('0'));
  fraction.erase(fraction.find_last_not_of('0') + 1);
  if (whole.empty() && fraction.empty()) return "0";
  return fmt::format("{}{:0>1}{}{}", numeral.negative ? "-" : "", whole,
                     fraction.empty() ? "" : ".", fraction);
}

bool means_missing(std::string_view text) {
  // "None", "Na" and "-" are left out: they are the names of real classes.
  static constexpr std::array<std::string_view, 17> kMarks{
      "",     "?",    "NA",   "N/A",   "n/a", "<NA>",    "NaN",     "nan",  "NAN",
      "NULL", "null", "#N/A", "#NUM!", "\\N", "#VALUE!", "#DIV/0!", "#REF!"};
  return std::ranges::find(kMarks, text) != kMarks.end();
}

std::optional<double> gap_value(std::string_view text) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  static constexpr std::array<std::string_view, 9> kWords{
      "None", "none", "NaT", "na", "n.a.", "N.A.", ".", "missing", "Missing"};
  if (means_missing(text) || std::ranges::find(kWords, text) != kWords.end()) return NAN;
  take_sign(text);
  // As Microsoft's C library, YAML and spreadsheets write them.
  for (const std::string_view start : {"1.#IND", "1.#QNAN", "1.#SNAN", "1,#IND"}) {
    if (text.starts_with(start)) return NAN;
  }
  if (text.starts_with("1.#INF") || text.starts_with("1,#INF") || text == "\u221E") return kEndless;
  take(text, ".");
  const auto value = parse_number<double>(text);
  return value && !std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace brood::detail
