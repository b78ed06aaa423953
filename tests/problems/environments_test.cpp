// The classic control tasks, held to steps that were recorded from Gymnasium.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include <brood/detail/environment_contract.hpp>

#include "problems/src/control/classic_control.hpp"
#include "problems/src/tables/table_file.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

using namespace detail::classic;

template <class Env>
using Numbers = std::array<float, sizeof(typename Env::State) / sizeof(float)>;

/// An angle of pi is the same as one of -pi.
template <class Env>
double gap(std::size_t variable, double ours, double theirs) {
  const bool wraps = std::is_same_v<Env, Acrobot> && variable < 2;
  return std::abs(wraps ? std::remainder(ours - theirs, 2 * std::numbers::pi) : ours - theirs);
}

template <class Env>
void check_transitions(const std::string& name, double tolerance) {
  const detail::TableFile table(source_folder() / "tests/data/gymnasium" / (name + ".csv"));
  const auto column = [&table](const std::string& title) {
    const std::vector<double> numbers = table.numbers(std::array{table.column(title)});
    return std::vector<float>(numbers.begin(), numbers.end());
  };
  const auto columns = [&](char letter, std::size_t count) {
    std::vector<std::vector<float>> all(count);
    for (std::size_t i = 0; i < count; ++i) all[i] = column(fmt::format("{}{}", letter, i));
    return all;
  };
  const auto states = columns('s', Numbers<Env>().size());
  const auto nexts = columns('n', states.size());
  const auto observations = columns('o', detail::kObservations<Env>);
  const auto actions = column("action");
  const auto rewards = column("reward");
  const auto ends = column("terminated");
  REQUIRE(table.rows() == 400);

  const Env env;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    CAPTURE(name, row);
    Numbers<Env> numbers;
    for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = states[i][row];
    auto state = std::bit_cast<typename Env::State>(numbers);
    Transition transition;
    if constexpr (detail::Continuous<Env>) {
      transition = env.step(state, {actions[row]});
    } else {
      transition = env.step(state, static_cast<int>(actions[row]));
    }
    numbers = std::bit_cast<Numbers<Env>>(state);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      REQUIRE(gap<Env>(i, numbers[i], nexts[i][row]) < tolerance);
    }
    for (std::size_t i = 0; i < observations.size(); ++i) {
      REQUIRE(std::abs(env.observe(state)[i] - observations[i][row]) < tolerance);
    }
    REQUIRE(std::abs(transition.reward - rewards[row]) < 1e-5);
    REQUIRE(transition.terminated == (ends[row] == 1));
  }
}

TEST_CASE("Each environment steps as Gymnasium's does", "[problems]") {
  check_transitions<CartPole>("CartPole-v1", 5e-7);
  check_transitions<Acrobot>("Acrobot-v1", 5e-4);
  check_transitions<MountainCar>("MountainCar-v0", 2e-7);
  check_transitions<MountainCarContinuous>("MountainCarContinuous-v0", 2e-7);
  check_transitions<Pendulum>("Pendulum-v1", 2e-6);
}

/// Checks that each variable starts anywhere between its two bounds, and nowhere else.
template <class Env>
void check_starts(const Numbers<Env>& lowest, const Numbers<Env>& highest) {
  for (std::size_t i = 0; i < lowest.size(); ++i) {
    std::vector<float> starts;
    for (std::uint64_t seed = 0; seed < 2000; ++seed) {
      Rng rng(seed);
      starts.push_back(std::bit_cast<Numbers<Env>>(Env().reset(rng))[i]);
    }
    const float slack = (highest[i] - lowest[i]) / 100;
    const auto [least, most] = std::ranges::minmax(starts);
    CHECK((least >= lowest[i] && least <= lowest[i] + slack));
    CHECK((most <= highest[i] && most >= highest[i] - slack));
  }
}

TEST_CASE("Each environment starts where Gymnasium's does", "[problems]") {
  check_starts<CartPole>({-0.05F, -0.05F, -0.05F, -0.05F}, {0.05F, 0.05F, 0.05F, 0.05F});
  check_starts<Acrobot>({-0.1F, -0.1F, -0.1F, -0.1F}, {0.1F, 0.1F, 0.1F, 0.1F});
  check_starts<MountainCar>({-0.6F, 0}, {-0.4F, 0});
  check_starts<Pendulum>({-kPi, -1}, {kPi, 1});
}

TEST_CASE("CartPole without velocities shows position and angle alone", "[problems]") {
  CHECK(CartPoleWithoutVelocities().observe({1, 2, 3, 4}) == std::array{1.F, 3.F});
}

}  // namespace
}  // namespace brood::test
