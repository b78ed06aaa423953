// Functions that give the same bits on every device, which the C library's and CUDA's do not.
// Unless it says otherwise, each is within a few units in the last place.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>

#include <brood/portable.hpp>

namespace brood::detail {

/// Adding it to a number below 2^22 leaves no bits for a fraction.
inline constexpr float kRounder = 0x1.8p23F;

BROOD_HD inline float nearest_whole(float x) { return (x + kRounder) - kRounder; }

/// sin(t + pi half_turns), for |t| up to pi / 2 and whole `half_turns`.
BROOD_HD inline float turned_sine(float t, float half_turns) {
  const float u = t * t;
  const float series =
      -1 / 6.F + u * (1 / 120.F + u * (-1 / 5040.F + u * (1 / 362880.F + u * (-1 / 39916800.F))));
  const std::uint32_t sign = bit_cast<std::uint32_t>(half_turns + kRounder) << 31U;
  return bit_cast<float>(bit_cast<std::uint32_t>(t + t * u * series) ^ sign);
}

/// x - pi half_turns. Pi is in two parts, so that the first product is exact.
BROOD_HD inline float less_half_turns(float x, float half_turns) {
  constexpr float kCoarse = 201 / 64.F;
  constexpr auto kFine = static_cast<float>(std::numbers::pi - kCoarse);
  return (x - half_turns * kCoarse) - half_turns * kFine;
}

BROOD_HD inline double turned_sine(double t, double half_turns) {
  double series = 1;
  for (int k = 22; k > 0; k -= 2) series = 1 - series * (t * t) * (1.0 / (k * (k + 1)));
  return (static_cast<std::int64_t>(half_turns) & 1) == 0 ? t * series : -t * series;
}

BROOD_HD inline double less_half_turns(double x, double half_turns) {
  constexpr double kCoarse = 0x1.921FB544p1;  // NOLINT(modernize-use-std-numbers): its first bits
  constexpr double kFine = 0x1.0B4611A626331p-33;
  return (x - half_turns * kCoarse) - half_turns * kFine;
}

}  // namespace brood::detail

namespace brood::math {

/// sin(pi x), for |x| below 2^22.
BROOD_HD inline float sin_pi(float x) {
  const float whole = detail::nearest_whole(x);
  return detail::turned_sine((x - whole) * std::numbers::pi_v<float>, whole);
}

/// Within 3e-7, for |x| below 1,000.
BROOD_HD inline float sin(float x) {
  const float whole = detail::nearest_whole(x * std::numbers::inv_pi_v<float>);
  return detail::turned_sine(detail::less_half_turns(x, whole), whole);
}

/// Within 3e-7, for |x| below 1,000.
BROOD_HD inline float cos(float x) {
  const float whole = detail::nearest_whole(x * std::numbers::inv_pi_v<float> + 0.5F);
  return detail::turned_sine(detail::less_half_turns(x, whole - 0.5F), whole);
}

/// The same angle from -pi to pi, for |x| below 1,000.
BROOD_HD inline float wrap_angle(float x) {
  return detail::less_half_turns(x,
                                 2 * detail::nearest_whole(x * std::numbers::inv_pi_v<float> / 2));
}

/// The natural logarithm of a positive, finite, normal `x`.
BROOD_HD inline float log(float x) {
  constexpr std::uint32_t kRootHalf = 0x3F3504F3;
  const auto bits = detail::bit_cast<std::uint32_t>(x);
  const std::int32_t exponent = static_cast<std::int32_t>(bits - kRootHalf) >> 23;
  x = detail::bit_cast<float>(bits - (static_cast<std::uint32_t>(exponent) << 23U));
  const float s = (x - 1) / (x + 1);
  const float u = s * s;
  const float series = 1 / 3.F + u * (1 / 5.F + u * (1 / 7.F + u * (1 / 9.F)));
  return static_cast<float>(exponent) * std::numbers::ln2_v<float> + 2 * (s + s * u * series);
}

/// e^x, with x held to [-87, 88].
BROOD_HD inline float exp(float x) {
  x = std::min(std::max(x, -87.F), 88.F);
  const float twos = std::floor(x * std::numbers::log2e_v<float> + 0.5F);
  // ln 2 in two parts, so that the first product is exact.
  constexpr float kCoarse = 355 / 512.F;
  constexpr auto kFine = static_cast<float>(std::numbers::ln2 - kCoarse);
  const float r = (x - twos * kCoarse) - twos * kFine;
  const float series =
      1 / 2.F + r * (1 / 6.F + r * (1 / 24.F + r * (1 / 120.F + r * (1 / 720.F + r / 5040.F))));
  const std::uint32_t bits = static_cast<std::uint32_t>(static_cast<int>(twos) + 127) << 23U;
  return (1 + (r + r * r * series)) * detail::bit_cast<float>(bits);
}

// The same for doubles. As templates, they leave whole numbers to those above.

/// For |x| below 2^51.
template <std::same_as<double> T>
BROOD_HD T sin_pi(T x) {
  const double whole = std::rint(x);
  return detail::turned_sine((x - whole) * std::numbers::pi, whole);
}

/// Within 1e-15, for |x| below 1e6.
template <std::same_as<double> T>
BROOD_HD T sin(T x) {
  const double whole = std::rint(x * std::numbers::inv_pi);
  return detail::turned_sine(detail::less_half_turns(x, whole), whole);
}

/// Within 1e-15, for |x| below 1e6.
template <std::same_as<double> T>
BROOD_HD T cos(T x) {
  const double whole = std::rint(x * std::numbers::inv_pi + 0.5);
  return detail::turned_sine(detail::less_half_turns(x, whole - 0.5), whole);
}

template <std::same_as<double> T>
BROOD_HD T wrap_angle(T x) {
  return detail::less_half_turns(x, 2 * std::rint(x * std::numbers::inv_pi / 2));
}

template <std::same_as<double> T>
BROOD_HD T log(T x) {
  int exponent = 0;
  x = std::frexp(x, &exponent);
  if (x < std::numbers::sqrt2 / 2) {
    x *= 2;
    --exponent;
  }
  const double s = (x - 1) / (x + 1);
  double series = 0;
  for (int k = 21; k > 1; k -= 2) series = (series + 1.0 / k) * (s * s);
  return exponent * std::numbers::ln2 + 2 * (s + s * series);
}

/// With x held to [-708, 709].
template <std::same_as<double> T>
BROOD_HD T exp(T x) {
  x = std::min(std::max(x, -708.0), 709.0);
  const double twos = std::rint(x * std::numbers::log2e);
  constexpr double kCoarse = 0x1.62E42FEEp-1;  // NOLINT(modernize-use-std-numbers): its first bits
  constexpr double kFine = 0x1.A39EF35793C76p-33;
  const double r = (x - twos * kCoarse) - twos * kFine;
  double series = 1;
  for (int k = 14; k > 0; --k) series = 1 + series * r * (1.0 / k);
  return std::ldexp(series, static_cast<int>(twos));
}

}  // namespace brood::math
