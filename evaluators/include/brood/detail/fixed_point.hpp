#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <brood/portable.hpp>

namespace brood::detail {

/// Two's complement numbers in the format Qinteger.fraction. The sign is one of the integer bits.
struct FixedFormat {
  /// The width of an FPGA's multipliers.
  static constexpr int kMaxBits = 18;

  int integer = 0;
  int fraction = 0;

  [[nodiscard]] constexpr int bits() const { return integer + fraction; }
  [[nodiscard]] constexpr std::int32_t one() const { return 1 << fraction; }

  /// The nearest number in its range. `saturations` counts those that were outside.
  BROOD_HD std::int32_t saturate(std::int64_t number, std::uint64_t& saturations) const {
    const std::int64_t limit = std::int64_t{1} << (bits() - 1);
    const std::int64_t held = std::min(std::max(number, -limit), limit - 1);
    saturations += held != number ? 1 : 0;
    return static_cast<std::int32_t>(held);
  }
  /// Halves round up, and NaN gives the least number.
  BROOD_HD std::int32_t quantize(float number, std::uint64_t& saturations) const {
    constexpr double kFar = 1 << (kMaxBits + 1);
    const double scaled = std::floor(static_cast<double>(number) * one() + 0.5);
    return saturate(static_cast<std::int64_t>(scaled > -kFar ? std::min(scaled, +kFar) : -kFar),
                    saturations);
  }
  [[nodiscard]] BROOD_HD std::int32_t quantize(float number) const {
    std::uint64_t ignored = 0;
    return quantize(number, ignored);
  }
  /// It is exact.
  [[nodiscard]] BROOD_HD float to_float(std::int32_t number) const {
    return static_cast<float>(number) / static_cast<float>(one());
  }
};

/// Drops `bits` bits, at least one. Halves round up.
constexpr std::int64_t shift_rounding(std::int64_t number, int bits) {
  return (number + (std::int64_t{1} << (bits - 1))) >> bits;
}

}  // namespace brood::detail
