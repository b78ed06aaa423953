// How a DQN learner meets its environment, in any arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/detail/dqn.hpp>
#include <brood/detail/replay.hpp>

namespace brood::detail {

/// The random numbers of one step of one learner.
struct StepDraws {
  Rng all;

  BROOD_HD StepDraws(Streams streams, std::size_t learner, std::uint64_t step)
      : all(streams[std::uint64_t{learner} << 40U ^ step]) {}

  [[nodiscard]] BROOD_HD Rng exploration() const { return all.part(0); }
  [[nodiscard]] BROOD_HD Rng environment() const { return all.part(1); }
  [[nodiscard]] BROOD_HD Rng next_start() const { return all.part(2); }
  [[nodiscard]] BROOD_HD Rng first_start() const { return all.part(3); }
  [[nodiscard]] BROOD_HD Rng sample(int index) const {
    return all.part(4 + static_cast<std::size_t>(index));
  }
};

/// Counts, and returns true each time that `period` is reached.
BROOD_HD inline bool tick(std::uint32_t& count, std::uint32_t period) {
  count = count + 1 >= period ? 0 : count + 1;
  return count == 0;
}

/// The epsilon-greedy draw: a random action, or -1 for the greedy one.
BROOD_HD inline int random_action(const DqnSettings& settings, float epsilon_end,
                                  std::uint64_t step, Rng rng, int actions) {
  float epsilon = 1;
  if (step >= settings.warmup) {
    const float done =
        static_cast<float>(step - settings.warmup) / static_cast<float>(settings.epsilon_steps);
    epsilon = done < 1 ? settings.epsilon_start + done * (epsilon_end - settings.epsilon_start)
                       : epsilon_end;
  }
  return rng.uniform() < epsilon ? static_cast<int>(rng.below(actions)) : -1;
}

/// A learner's episodes, one after another.
template <class Env>
struct Actor {
  using State = typename Env::State;

  State state;
  Record<State> latest;
  std::uint64_t episodes;
  std::uint32_t episode_steps;

  BROOD_HD void load(const Env& env, const DqnJob& job, std::size_t learner) {
    const LearnerClock& clock = job.clocks[learner];
    Rng rng = StepDraws(job.streams, learner, clock.steps).first_start();
    state = clock.steps == 0 ? env.reset(rng) : kept_state(job, learner);
    episodes = clock.episodes;
    episode_steps = clock.episode_steps;
  }
  /// `clock` has all but the episodes.
  BROOD_HD void store(const DqnJob& job, std::size_t learner, const LearnerClock& clock) const {
    LearnerClock& kept = job.clocks[learner];
    atomic_add(job.work->steps, clock.steps - kept.steps);
    atomic_add(job.work->updates, clock.updates - kept.updates);
    kept = clock;
    kept.episodes = episodes;
    kept.episode_steps = episode_steps;
    kept_state(job, learner) = state;
  }

  BROOD_HD void step(const Env& env, int action, const StepDraws& draws) {
    State next = state;
    Rng rng = draws.environment();
    const Transition transition = take_step(env, next, action, rng);
    const bool last = transition.terminated || is_truncated(env, next, ++episode_steps);
    latest = {{transition.reward, static_cast<std::uint16_t>(action),
               static_cast<std::uint8_t>(transition.terminated), static_cast<std::uint8_t>(last)},
              state,
              next};
    if (last) {
      rng = draws.next_start();
      next = env.reset(rng);
      episode_steps = 0;
      ++episodes;
    }
    state = next;
  }

 private:
  BROOD_HD static State& kept_state(const DqnJob& job, std::size_t learner) {
    return *reinterpret_cast<State*>(job.states[learner].data());
  }
  BROOD_HD static bool is_truncated([[maybe_unused]] const Env& env,
                                    [[maybe_unused]] const State& next,
                                    [[maybe_unused]] std::uint32_t steps) {
    if constexpr (SizedAtRunTime<Env>) {
      return next.truncated != 0;
    } else {
      return static_cast<int>(steps) >= env.max_steps;
    }
  }
};

}  // namespace brood::detail
