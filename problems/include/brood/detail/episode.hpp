// How a network and an environment meet, for every schedule on both devices.
#pragma once

#include <cstdint>

#include <brood/detail/environment_contract.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

template <class Env>
BROOD_HD float input_of([[maybe_unused]] const Env& env, const ObservationOf<Env>& observation,
                        std::uint32_t index) {
  if constexpr (requires { env.scales(); }) {
    static_assert(std::tuple_size_v<decltype(env.scales())> == kObservations<Env>,
                  "Brood: scales() must give a number for each observation");
    return observation[index] * env.scales()[index];
  } else {
    return observation[index];
  }
}

/// What the network's `output(i)` asks for.
template <class Env, class Output>
BROOD_HD auto action_of([[maybe_unused]] const Env& env, Output output) {
  if constexpr (Continuous<Env>) {
    Controls<Env> controls;
    for (std::uint32_t i = 0; i < controls.size(); ++i) {
      controls[i] = output(i);
      if constexpr (requires { env.action_limit; }) {
        // NaN gives the lower limit.
        const float held = controls[i] > -1 ? controls[i] : -1;
        controls[i] = (held < 1 ? held : 1) * env.action_limit;
      }
    }
    return controls;
  } else {
    int best = 0;
    float highest = output(0);
    for (int i = 1; i < action_count(env); ++i) {
      const float score = output(i);
      best = score > highest ? i : best;
      highest = score > highest ? score : highest;
    }
    return best;
  }
}

/// Whether a step draws random numbers.
template <class Env>
concept Stochastic = StepsWith<Env, std::conditional_t<Continuous<Env>, Controls<Env>, int>, Rng&>;

template <class Env, class Action>
BROOD_HD Transition take_step(const Env& env, typename Env::State& state, const Action& action,
                              [[maybe_unused]] Rng& rng) {
  if constexpr (Stochastic<Env>) {
    return env.step(state, action, rng);
  } else {
    return env.step(state, action);
  }
}

/// Takes a step, and adds it to `total` and `steps`. Returns whether the episode goes on.
template <class Env, class Output>
BROOD_HD bool advance(const Env& env, typename Env::State& state, Rng& rng, Output output,
                      double& total, int& steps) {
  const Transition transition = take_step(env, state, action_of(env, output), rng);
  total += transition.reward;
  return ++steps < env.max_steps && !transition.terminated;
}

/// One episode, for a thread that plays one at a time.
template <class Env>
struct Episode {
  Rng rng{0};
  typename Env::State state{};
  double total = 0;
  int steps = 0;

  Episode() = default;
  BROOD_HD Episode(const Env& env, Rng stream) : rng(stream), state(env.reset(rng)) {}

  /// A function that gives the network's inputs by their number.
  [[nodiscard]] BROOD_HD auto inputs(const Env& env) const {
    return [&env, seen = env.observe(state)](std::uint32_t i) { return input_of(env, seen, i); };
  }
  template <class Output>
  BROOD_HD bool advance(const Env& env, Output output) {
    return detail::advance(env, state, rng, output, total, steps);
  }
};

}  // namespace brood::detail
