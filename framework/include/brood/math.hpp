// Float functions that give the same bits on every device, which the C library's and CUDA's do not.
// Unless it says otherwise, each is within a few units in the last place.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include <brood/portable.hpp>

namespace brood::detail {

/// The nearest whole number, for |x| below 2^22.
BROOD_HD inline float nearest_whole(float x) {
  constexpr float kRounder = 0x1.8p23F;  // Adding it leaves no bits for a fraction.
  return (x + kRounder) - kRounder;
}

/// sin(t + pi half_turns), for |t| up to pi / 2 and whole `half_turns`.
BROOD_HD inline float turned_sine(float t, float half_turns) {
  const float u = t * t;
  const float series =
      -1 / 6.F + u * (1 / 120.F + u * (-1 / 5040.F + u * (1 / 362880.F + u * (-1 / 39916800.F))));
  const auto sign = static_cast<float>(1 - 2 * (static_cast<std::int32_t>(half_turns) & 1));
  return sign * (t + t * u * series);
}

/// x - pi half_turns. Pi is in two parts, so that the first product is exact.
BROOD_HD inline float less_half_turns(float x, float half_turns) {
  constexpr float kCoarse = 201 / 64.F;
  constexpr auto kFine = static_cast<float>(std::numbers::pi - kCoarse);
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

}  // namespace brood::math
