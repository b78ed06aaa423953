// What a Monte Carlo agent does, on both devices and with every kind of sharing.
#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/detail/episode.hpp>
#include <brood/detail/monte_carlo.hpp>

namespace brood::detail {

template <class Env>
concept StartsAnywhere = requires(const Env env, Rng& rng) { env.any_state(rng); };

template <class Env>
BROOD_HD std::uint32_t number_of(const Env& env, const typename Env::State& state,
                                 MonteCarloCounts& counts) {
  const auto number = static_cast<std::uint64_t>(env.number(state));
  if (number < static_cast<std::uint64_t>(env.states())) return static_cast<std::uint32_t>(number);
  atomic_add(counts.bad_numbers, 1);
  return 0;
}

struct Choice {
  int action;
  float value;
};

/// Ties go to the action that comes first, counting round from `first`.
template <int kActions>
BROOD_HD Choice greedy(const float* values, int first, bool changing) {
  Choice best{};
  for (int i = 0; i < kActions; ++i) {
    const int action = (first + i) % kActions;
    const float value = changing ? racy_load(values[action]) : values[action];
    const bool better = i == 0 || value > best.value;
    best = {better ? action : best.action, better ? value : best.value};
  }
  return best;
}

/// An episode that has been played, and whose trajectory is yet to be shared.
struct PlayedEpisode {
  std::size_t slot;
  std::uint32_t length;
  /// The bootstrap value of its last state: 0 after termination, but not after truncation.
  float rest;
};

template <class Env>
class Agent {
 public:
  BROOD_HD Agent(const Env& env, const Round& round) : env_(&env), round_(&round) {}

  BROOD_HD PlayedEpisode walk(std::size_t episode, std::size_t slot) {
    const Round& round = *round_;
    Rng rng = round.streams[round.first_stream + episode];
    const auto exploring =
        static_cast<std::uint32_t>(*round.epsilon * round.epsilon_share * 0x1p16F);
    typename Env::State state = start(rng);
    for (std::uint32_t step = 0;; ++step) {
      // One half of the random word decides whether to explore. The other picks the random action,
      // or breaks ties.
      const std::uint32_t draw = rng.bits();
      const auto any = static_cast<int>((draw >> 16U) * Env::kActions >> 16U);
      const std::uint32_t number = number_of(*env_, state, *round.counts);
      const std::uint32_t row = number * Env::kActions;
      const auto best = [&] {
        return greedy<Env::kActions>(round.table.live + row, any, round.sharing != Sharing::sync);
      };
      if (step == round.trajectories.max_steps) return {slot, step, best().value};

      const bool explores = (draw & 0xFFFFU) < exploring || (step == 0 && round.exploring_starts);
      int action = round.leaders == nullptr ? Round::kTied : round.leaders[number];
      if (explores) action = any;
      if (action == Round::kTied) action = best().action;
      const Transition transition = take_step(*env_, state, action, rng);
      ++steps_;
      returns_ += round.trajectories.add(slot, step, {row + action, transition.reward}) ? 1 : 0;
      if (transition.terminated) return {slot, step + 1, 0};
    }
  }

  BROOD_HD void report() const {
    atomic_add(round_->counts->steps, steps_);
    atomic_add(round_->counts->returns_found, returns_);
  }

 private:
  BROOD_HD typename Env::State start(Rng& rng) const {
    if constexpr (StartsAnywhere<Env>) {
      if (round_->exploring_starts) return env_->any_state(rng);
    }
    return env_->reset(rng);
  }

  const Env* env_;
  const Round* round_;
  std::uint64_t steps_ = 0;
  std::uint64_t returns_ = 0;
};

/// Adds an episode's returns to the table, for the next merge or at once.
BROOD_HD inline void share(const Round& round, const PlayedEpisode& walk) {
  const std::span<ReturnSum> sums = round.table.sums[walk.slot % round.table.sums.count];
  const bool alone = !kOnGpu && round.table.sums.count >= round.trajectories.slots;
  round.trajectories.unwind(walk.slot, walk.length, walk.rest, round.gamma,
                            [&](std::uint32_t /*step*/, std::uint32_t entry, float value) {
                              if (round.sharing != Sharing::sync)
                                return round.table.publish(entry, value);
                              if (alone) return sums[entry].add(ReturnSum::of(value));
                              sums[entry].add_atomically(ReturnSum::of(value));
                            });
}

/// A slot serves one episode after another.
template <class Env>
struct PlaySlot {
  Env env;
  Round round;

  BROOD_HD void operator()(std::size_t slot) const {
    Agent agent(env, round);
    for (std::size_t episode = slot; episode < round.episodes; episode += round.trajectories.slots)
      share(round, agent.walk(episode, slot));
    agent.report();
  }
};

template <class Env>
struct PlayGreedily {
  Env env;
  GreedyEpisodes episodes;

  BROOD_HD void operator()(std::size_t job) const {
    const float* values = episodes.values[job / episodes.returns.width].data();
    Rng rng = episodes.streams[job % episodes.returns.width];
    typename Env::State state = env.reset(rng);
    double total = 0;
    Transition transition;
    for (int step = 0; step < env.max_steps && !transition.terminated; ++step) {
      const Choice best = greedy<Env::kActions>(
          values + number_of(env, state, *episodes.counts) * Env::kActions, 0, false);
      transition = take_step(env, state, best.action, rng);
      total += transition.reward;
    }
    episodes.returns.data[job] = total;
  }
};

}  // namespace brood::detail
