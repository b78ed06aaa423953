// An environment: a craft falls, and its engine must bring it down gently on little fuel.
#pragma once

#include <array>

#include <brood/environment.hpp>

struct Lander {
  struct State {
    float height;
    float speed;
  };
  static constexpr int kActions = 2;
  static constexpr int max_steps = 400;
  static constexpr double threshold = 80;
  float gusts = 1;

  void options(brood::Options& options) {
    options.add("gusts", gusts, "how hard the wind shakes the craft").range(0, 5);
  }

  BROOD_HD State reset(brood::Rng& rng) const { return {rng.uniform(5, 10), 0}; }

  BROOD_HD std::array<float, 2> observe(const State& s) const { return {s.height, s.speed}; }

  BROOD_HD brood::Transition step(State& s, int burn, brood::Rng& rng) const {
    s.speed += 0.05F * ((burn == 1 ? 3.F : -1.6F) + rng.uniform(-gusts, gusts));
    s.height += 0.05F * s.speed;
    if (s.height > 0) return {.reward = burn == 1 ? -0.1F : 0};
    return {.reward = 100 - 10 * s.speed * s.speed, .terminated = true};
  }
};
