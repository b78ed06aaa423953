#include "digits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include <brood/internal/text.hpp>

namespace brood::detail {
namespace {

struct Decimal {
  int digits;
  int decade;
};

Decimal decimal_of(double value) {
  std::array<char, 32> room{};
  const std::string_view text(
      room.data(),
      std::to_chars(room.begin(), room.end(), std::abs(value), std::chars_format::scientific).ptr);
  const std::size_t mark = text.find('e');
  if (mark == std::string_view::npos) return {0, 0};
  return {std::max(static_cast<int>(mark) - 1, 1),
          parse_number<int>(text.substr(mark + 1)).value_or(0)};
}

}  // namespace

int decade_of(double value) { return decimal_of(value).decade; }

int digits_of(double value) { return decimal_of(value).digits; }

double with_digits(double value, int digits) {
  return parse_number<double>(fmt::format("{:.{}e}", value, digits - 1)).value_or(value);
}

double power_of_ten(int exponent) {
  constexpr int kMax = std::numeric_limits<double>::max_exponent10 - 1;
  return with_digits(std::pow(10.0, std::clamp(exponent, -kMax, kMax)), 1);
}

Formula rounded(const Formula& formula, int digits, double nearness) {
  std::vector<double> constants = formula.constants();
  for (double& constant : constants) {
    const double shorter = with_digits(constant, digits);
    if (std::abs(shorter - constant) <= nearness * std::abs(constant)) constant = shorter;
  }
  return formula.with_constants(constants);
}

Formula shortened(Formula formula, const std::function<bool(const Formula&)>& acceptable) {
  const auto shorten = [&](std::size_t first, std::size_t count) {
    const std::vector<double> constants = formula.constants();
    for (int digits = 1;; ++digits) {
      std::vector<double> tried = constants;
      for (double& constant : std::span(tried).subspan(first, count))
        constant = with_digits(constant, digits);
      if (tried == constants || digits > std::numeric_limits<double>::max_digits10) return;
      if (Formula shorter = formula.with_constants(tried); acceptable(shorter)) {
        formula = std::move(shorter);
        return;
      }
    }
  };
  // All at once first, since the errors of fitted constants make up for each other.
  const std::size_t count = formula.constants().size();
  shorten(0, count);
  for (std::size_t k = 0; k < count && count > 1; ++k) shorten(k, 1);
  return formula;
}

}  // namespace brood::detail
