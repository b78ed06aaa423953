// Deep Q-learning in fixed point, by the integer model or by a device. Each step acts, remembers
// and then updates, as a host of the hardware does.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <brood/detail/dqn_acting.hpp>

namespace brood::detail {

/// A learner's replay, as FixedQNetworks reads it.
template <class Env>
struct FixedReplay {
  const Env* env;
  Record<typename Env::State>* records;
  RingBuffer ring;

  [[nodiscard]] BROOD_HD Outcome outcome(std::uint32_t slot) const { return records[slot].outcome; }
  template <class Put>
  BROOD_HD void before(std::uint32_t slot, Put put) const {
    build_inputs(*env, records[slot].before, 0, observation_count(*env), put);
  }
  template <class Put>
  BROOD_HD void after(std::uint32_t slot, Put put) const {
    build_inputs(*env, records[slot].after, 0, observation_count(*env), put);
  }
};

/// The model reads the learner's replay, and so has nothing to remember.
struct IntegerTrainer : FixedQNetworks {
  using FixedQNetworks::FixedQNetworks;

  template <class Replay>
  BROOD_HD static void remember(const Replay& /*replay*/, std::uint32_t /*slot*/) {}
  [[nodiscard]] BROOD_HD FixedTally finish(const QWeights& weights) const {
    return {store(weights), 0, 0};
  }
};

/// Gives a FixedDevice the same functions.
class DeviceTrainer {
 public:
  DeviceTrainer(FixedDevice& device, const FixedSettings& settings, std::uint32_t capacity)
      : device_(&device),
        settings_(&settings),
        capacity_(capacity),
        before_(settings.shape.layers[0].inputs),
        after_(before_) {}

  void load(const QWeights& weights) { device_->load(*settings_, capacity_, weights); }
  FixedTally finish(const QWeights& weights) { return device_->store(weights); }

  template <class Observe>
  int act(Observe observe) {
    observe(Into{before_.data()});
    return device_->act(before_);
  }
  template <class Replay>
  void remember(const Replay& replay, std::uint32_t slot) {
    replay.before(slot, Into{before_.data()});
    replay.after(slot, Into{after_.data()});
    device_->remember(slot, replay.outcome(slot), before_, after_);
  }
  template <class Replay>
  void update(FixedUpdate command, const Replay& replay) {
    device_->update(command, replay.ring);
  }

 private:
  struct Into {
    float* inputs;
    BROOD_HD void operator()(int index, float input) const { inputs[index] = input; }
  };

  FixedDevice* device_;
  const FixedSettings* settings_;
  std::uint32_t capacity_;
  std::vector<float> before_;
  std::vector<float> after_;
};

/// Each member of the team plays the same steps.
template <class Env, class Trainer>
BROOD_HD void train_fixed(Team team, const Env& env, const DqnJob& job, std::size_t index,
                          Trainer& trainer) {
  const DqnSettings& settings = job.settings;
  const Hyperparameters own = job.hyperparameters[index];
  LearnerClock clock = job.clocks[index];
  FixedReplay<Env> replay{&env,
                          reinterpret_cast<Record<typename Env::State>*>(job.replay[index].data()),
                          {settings.capacity, clock.steps}};
  Actor<Env> actor{};
  actor.load(env, job, index);
  trainer.load(job.weights(index));
  for (std::uint32_t slot = 0; slot < replay.ring.filled; ++slot) trainer.remember(replay, slot);

  std::uint64_t clipped = 0;
  const auto observe = [&](auto put) {
    build_inputs(env, actor.state, 0, observation_count(env), put);
  };
  for (std::uint32_t left = settings.steps; left > 0 && actor.episodes < settings.max_episodes;
       --left) {
    const StepDraws draws(job.streams, index, clock.steps);
    const int random = random_action(settings, own.epsilon_end, clock.steps, draws.exploration(),
                                     action_count(env));
    actor.step(env, random < 0 ? trainer.act(observe) : random, draws);
    team.for_each(1, [&](std::size_t /*only*/) {
      replay.records[replay.ring.head] = actor.latest;
      const auto count = [&](int /*index*/, float number) { own.value.quantize(number, clipped); };
      replay.after(replay.ring.head, count);
      count(0, actor.latest.outcome.reward);
    });
    trainer.remember(replay, replay.ring.head);
    replay.ring.advance();
    if (clock.steps++ < settings.warmup || !tick(clock.steps_since_update, settings.train_every))
      continue;
    ++clock.updates;
    trainer.update({draws.sample(0).bits() | 1U, tick(clock.updates_since_target, own.target_every),
                    tick(clock.updates_since_acting, settings.act_every)},
                   replay);
  }

  const FixedTally counted = trainer.finish(job.weights(index));
  if (team.rank() > 0) return;
  actor.store(job, index, clock);
  FixedTally& tally = job.tallies[index];
  tally = {tally.saturations + counted.saturations + clipped,
           tally.acting_cycles + counted.acting_cycles,
           tally.update_cycles + counted.update_cycles};
}

/// A body for for_each_team().
template <class Env>
struct IntegerTraining {
  Env env;
  DqnJob job;

  BROOD_HD void operator()(Team team, std::size_t index) const {
    const FixedSettings settings = job.fixed_settings(index);
    IntegerTrainer trainer(team, settings, job.workspaces[index].data());
    train_fixed(team, env, job, index, trainer);
  }
};

}  // namespace brood::detail
