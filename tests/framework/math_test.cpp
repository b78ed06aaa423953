#include <algorithm>
#include <cmath>
#include <numbers>

#include <brood/math.hpp>
#include <brood/rng.hpp>

#include "support/catch.hpp"

namespace brood::test {
namespace {

/// The largest error of `ours` from `low` to `high`, relative to the result or to `floor`.
template <class Exact>
double worst_error(float (*ours)(float), Exact exact, float low, float high, double floor) {
  Rng rng(1);
  double worst = 0;
  for (int i = 0; i < 200'000; ++i) {
    const float x = rng.uniform(low, high);
    const double wanted = exact(double{x});
    worst = std::max(worst, std::abs(ours(x) - wanted) / std::max(std::abs(wanted), floor));
  }
  return worst;
}

TEST_CASE("The portable functions are within a few units in the last place", "[framework]") {
  const auto sine = [](double x) { return std::sin(std::numbers::pi * x); };
  const auto logarithm = [](double x) { return std::log(x); };
  CHECK(worst_error(math::sin_pi, sine, -100, 100, 1e-6) < 5e-7);
  CHECK(worst_error(math::sin_pi, sine, -1e-9F, 1e-9F, 1e-30) < 5e-7);
  CHECK(worst_error(math::log, logarithm, 0.5F, 2, 1e-30) < 5e-7);
  CHECK(worst_error(math::log, logarithm, 1e-30F, 1e-25F, 0) < 5e-7);
  CHECK(worst_error(math::exp, [](double x) { return std::exp(x); }, -87, 88, 0) < 5e-7);
}

TEST_CASE("Sine, cosine and wrapped angles are right far from 0", "[framework]") {
  const float far = GENERATE(4.F, 1000.F);
  CHECK(worst_error(math::sin, [](double x) { return std::sin(x); }, -far, far, 1) < 3e-7);
  CHECK(worst_error(math::cos, [](double x) { return std::cos(x); }, -far, far, 1) < 3e-7);
  CHECK(std::abs(math::wrap_angle(far) - std::remainder(far, 2 * std::numbers::pi)) < 3e-7);
}

TEST_CASE("Normal draws follow the normal distribution", "[framework]") {
  constexpr std::size_t kDraws = 200'000;
  const double edge = GENERATE(-3.0, -1.0, 0.0, 0.3, 2.0);
  Rng rng(2);
  std::size_t below = 0;
  for (std::size_t i = 0; i < kDraws; ++i) below += rng.normal() < edge ? 1 : 0;
  CHECK(plausible(below, kDraws, std::erfc(-edge / std::numbers::sqrt2) / 2));
}

TEST_CASE("Runs of failures are as long as their probability says", "[framework]") {
  constexpr std::size_t kDraws = 200'000;
  const float probability = GENERATE(1e-8F, 0.009F, 0.3F, 0.9F);
  const auto length = static_cast<std::uint32_t>(1 / probability);
  Rng rng(3);
  std::size_t reached = 0;
  for (std::size_t i = 0; i < kDraws; ++i) reached += rng.failures(probability) >= length ? 1 : 0;
  CHECK(plausible(reached, kDraws, std::pow(1 - double{probability}, length)));
  CHECK(rng.failures(1) == 0);
  CHECK(rng.failures(0) == 1U << 31U);
}

TEST_CASE("The functions of doubles are as close as they say", "[framework]") {
  Rng rng(4);
  for (int i = 0; i < 100'000; ++i) {
    const double x = (rng.uniform() - 0.5) * std::pow(10.0, i % 9 - 2) + 1e-9 * rng.uniform();
    CAPTURE(x);
    REQUIRE(std::abs(math::sin(x) - std::sin(x)) < 1e-15);
    REQUIRE(std::abs(math::cos(x) - std::cos(x)) < 1e-15);
    REQUIRE(std::abs(std::sin(math::wrap_angle(x)) - std::sin(x)) < 1e-15);
    REQUIRE(std::abs(math::sin_pi(x) - std::sin(std::numbers::pi_v<long double> * x)) < 1e-12);
    const double power = x / 1000;
    REQUIRE(std::abs(math::exp(power) / std::exp(power) - 1) < 1e-15);
    const double number = std::exp(power);
    REQUIRE(std::abs(math::log(number) - std::log(number)) <= 1e-15 * std::abs(std::log(number)));
  }
}

}  // namespace
}  // namespace brood::test
