// The real functions on any float, with the same bits on every device, and their derivatives. They
// select where they could branch, so that a CPU's loops over them become vectors.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>
#include <type_traits>

#include <brood/math.hpp>

// On a GPU each warp runs another program, so a copy of each long function for each of a lane's
// rows would overflow the instruction cache.
#ifdef __CUDA_ARCH__
#define BROOD_ONE_COPY __attribute__((noinline))
#else
#define BROOD_ONE_COPY
#endif

namespace brood::detail::real {

/// Those of a program, by Node::index(), and then the interpreters' own.
enum class Function : std::uint8_t {
  add,
  sub,
  mul,
  div,
  pow,
  min,
  max,
  square,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tanh,
  abs,
  asin,
  aq,
  move,
  /// For an argument that is_near().
  near_sin,
  near_cos,
};

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();
inline constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

BROOD_HD constexpr bool is_binary(Function function) {
  return function <= Function::max || function == Function::aq;
}
BROOD_HD inline bool is_near(float angle) { return std::fabs(angle) < 1000; }

/// sin(x + pi * half_turns) for any x. The parts of 1/pi have 28 bits, so their products are exact.
BROOD_ONE_COPY BROOD_HD inline float far_sine(float x, double half_turns) {
  const auto add = [&](double part) {
    const double turns = static_cast<double>(x) * (part / 2);
    half_turns += 2 * (turns - std::trunc(turns));
  };
  add(0x517CC1Bp-28);  // NOLINT(modernize-use-std-numbers): only its first bits
  add(0x727220Ap-56);
  add(0x94FE13Ap-84);
  add(0xBE8FA9Ap-112);
  add(0x6EE06DBp-140);
  add(0x14ACC9Ep-168);
  half_turns -= 2 * std::trunc(half_turns / 2);
  const bool finite = std::fabs(x) < kInfinity;
  const float sine = math::sin_pi(finite ? static_cast<float>(half_turns) : 0);
  return finite ? sine : kNan;
}

template <bool kCosine>
BROOD_ONE_COPY BROOD_HD float sine(float x) {
  const auto close = [](float angle) { return kCosine ? math::cos(angle) : math::sin(angle); };
  if (kOnGpu && is_near(x)) return close(x);
  const float distant = far_sine(x, kCosine ? 0.5 : 0);
  const float value = close(is_near(x) ? x : 0);
  return is_near(x) ? value : distant;
}

BROOD_ONE_COPY BROOD_HD inline float exponential(float x) {
  // Near the ends of the range, a factor of e^24 is applied apart.
  const float shift = x > 64 ? 24.F : (x < -64 ? -24.F : 0.F);
  const float factor = x > 64 ? 2.64891221e10F : (x < -64 ? 3.77513454e-11F : 1.F);
  const float value = math::exp(x == x ? x - shift : 0) * factor;
  return x == x ? value : x;
}

BROOD_ONE_COPY BROOD_HD inline float logarithm(float x) {
  const bool tiny = x < std::numeric_limits<float>::min();
  const float value = math::log(tiny ? x * 0x1p24F : x) - (tiny ? 16.6355323F : 0.F);
  const float edge = x == 0 ? -kInfinity : (x > 0 ? x : kNan);
  return x > 0 && x < kInfinity ? value : edge;
}

BROOD_ONE_COPY BROOD_HD inline float power(float base, float exponent) {
  const float size = std::fabs(base);
  const float value = exponential(exponent * logarithm(size));
  const bool whole = std::trunc(exponent) == exponent;
  const bool odd = whole && 2 * std::trunc(exponent / 2) != exponent;
  const bool one = exponent == 0 || base == 1 || (size == 1 && std::fabs(exponent) == kInfinity);
  const float with_sign = odd ? std::copysign(value, base) : value;
  return one ? 1 : (base < 0 && size < kInfinity && !whole ? kNan : with_sign);
}

BROOD_ONE_COPY BROOD_HD inline float hyperbolic_tangent(float x) {
  const float u = x * x;
  const float series =
      x + x * u * (-1 / 3.F + u * (2 / 15.F + u * (-17 / 315.F + u * (62 / 2835.F))));
  const float value = std::copysign(1 - 2 / (exponential(2 * std::fabs(x)) + 1), x);
  return u < 0.0625F ? series : value;
}

BROOD_ONE_COPY BROOD_HD inline float arcsine(float x) {
  // Above 1/2, asin(x) = pi/2 - 2 asin(sqrt((1 - x)/2)).
  const float size = std::fabs(x);
  const float t = size > 0.5F ? std::sqrt((1 - size) / 2) : size;
  const float u = t * t;
  const float tail = 63 / 2816.F + u * (231 / 13312.F + u * (143 / 10240.F + u * 0.0145F));
  const float series = 1 / 6.F + u * (3 / 40.F + u * (5 / 112.F + u * (35 / 1152.F + u * tail)));
  const float angle = t + t * u * series;
  return std::copysign(size > 0.5F ? std::numbers::pi_v<float> / 2 - 2 * angle : angle, x);
}

/// sqrt(1 + x^2), without an overflow.
BROOD_ONE_COPY BROOD_HD inline float soft_size(float x) {
  return std::fabs(x) > 1e18F ? std::fabs(x) : std::sqrt(1 + x * x);
}

template <Function kFunction>
BROOD_HD float apply(float a, [[maybe_unused]] float b) {
  using enum Function;
  if constexpr (kFunction == add)
    return a + b;
  else if constexpr (kFunction == sub)
    return a - b;
  else if constexpr (kFunction == mul)
    return a * b;
  else if constexpr (kFunction == div)
    return a / b;
  else if constexpr (kFunction == pow)
    return power(a, b);
  else if constexpr (kFunction == min)
    return b < a || a != a ? b : a;
  else if constexpr (kFunction == max)
    return b > a || a != a ? b : a;
  else if constexpr (kFunction == square)
    return a * a;
  else if constexpr (kFunction == sqrt)
    return std::sqrt(a);
  else if constexpr (kFunction == exp)
    return exponential(a);
  else if constexpr (kFunction == log)
    return logarithm(a);
  else if constexpr (kFunction == sin || kFunction == cos)
    return sine < kFunction == cos > (a);
  else if constexpr (kFunction == near_sin)
    return math::sin(a);
  else if constexpr (kFunction == near_cos)
    return math::cos(a);
  else if constexpr (kFunction == tanh)
    return hyperbolic_tangent(a);
  else if constexpr (kFunction == abs)
    return std::fabs(a);
  else if constexpr (kFunction == asin)
    return arcsine(a);
  else if constexpr (kFunction == aq)
    return a / soft_size(b);
  else
    return a;
}

/// The derivative by `a` or, if `kSecond`, by `b`. Where it has none, it is 0.
template <Function kFunction, bool kSecond>
// NOLINTNEXTLINE(readability-function-cognitive-complexity): a line for each function
BROOD_HD float derivative([[maybe_unused]] float a, [[maybe_unused]] float b,
                          [[maybe_unused]] float value) {
  using enum Function;
  if constexpr (kFunction == sub)
    return kSecond ? -1 : 1;
  else if constexpr (kFunction == mul)
    return kSecond ? a : b;
  else if constexpr (kFunction == div)
    return (kSecond ? -value : 1) * (1 / b);
  else if constexpr (kFunction == pow)
    return a == 0 ? 0 : value * (kSecond ? logarithm(std::fabs(a)) : b / a);
  else if constexpr (kFunction == min || kFunction == max)
    return (value == a) != kSecond ? 1 : 0;
  else if constexpr (kFunction == square)
    return 2 * a;
  else if constexpr (kFunction == sqrt)
    return value == 0 ? 0 : 0.5F / value;
  else if constexpr (kFunction == exp)
    return value;
  else if constexpr (kFunction == log)
    return 1 / a;
  else if constexpr (kFunction == sin)
    return apply<cos>(a, b);
  else if constexpr (kFunction == cos)
    return -apply<sin>(a, b);
  else if constexpr (kFunction == near_sin)
    return apply<near_cos>(a, b);
  else if constexpr (kFunction == near_cos)
    return -apply<near_sin>(a, b);
  else if constexpr (kFunction == tanh)
    return 1 - value * value;
  else if constexpr (kFunction == abs)
    return a < 0 ? -1 : 1;
  else if constexpr (kFunction == asin)
    return a * a < 1 ? 1 / std::sqrt(1 - a * a) : 0;
  else if constexpr (kFunction == aq)
    return kSecond ? -value * b / (1 + b * b) : 1 / soft_size(b);
  else
    return 1;
}

template <Function kFunction>
using Chosen = std::integral_constant<Function, kFunction>;

/// Calls `body(Chosen<function>)`.
template <class Body>
BROOD_HD void with_function(Function function, Body body) {
  using enum Function;
  switch (function) {
      // clang-format off
    case add: return body(Chosen<add>());
    case sub: return body(Chosen<sub>());
    case mul: return body(Chosen<mul>());
    case div: return body(Chosen<div>());
    case pow: return body(Chosen<pow>());
    case min: return body(Chosen<min>());
    case max: return body(Chosen<max>());
    case square: return body(Chosen<square>());
    case sqrt: return body(Chosen<sqrt>());
    case exp: return body(Chosen<exp>());
    case log: return body(Chosen<log>());
    case sin: return body(Chosen<sin>());
    case cos: return body(Chosen<cos>());
    case tanh: return body(Chosen<tanh>());
    case abs: return body(Chosen<abs>());
    case asin: return body(Chosen<asin>());
    case aq: return body(Chosen<aq>());
    case move: return body(Chosen<move>());
    case near_sin: if constexpr (!kOnGpu) body(Chosen<near_sin>()); return;
    case near_cos: if constexpr (!kOnGpu) body(Chosen<near_cos>()); return;
      // clang-format on
  }
}

/// On one row.
BROOD_HD inline float value_of(Function function, float a, float b) {
  float value = 0;
  with_function(function,
                [&]<Function kFunction>(Chosen<kFunction>) { value = apply<kFunction>(a, b); });
  return value;
}

}  // namespace brood::detail::real
