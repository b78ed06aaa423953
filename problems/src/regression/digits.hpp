// Doubles as the decimal numbers that people read.
#pragma once

#include <functional>

#include <brood/internal/formula.hpp>

namespace brood::detail {

/// The power of ten of the first digit; 0 for 0.
int decade_of(double value);
/// The significant digits of the shortest text that gives `value` back.
int digits_of(double value);
double with_digits(double value, int digits);
double power_of_ten(int exponent);

/// Each constant that lies within `nearness` of one with `digits`, relatively, becomes that.
Formula rounded(const Formula& formula, int digits, double nearness);
/// With as few digits in its constants as `acceptable` allows.
Formula shortened(Formula formula, const std::function<bool(const Formula&)>& acceptable);

}  // namespace brood::detail
