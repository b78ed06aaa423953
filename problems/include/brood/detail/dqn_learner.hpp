// Deep Q-learning (Mnih and others, 2015), written once for both devices.
//
// A step's forward pass serves the action and the update together. So the action is chosen with
// the weights from before that update, and the update draws from the steps before that action.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/detail/dqn_acting.hpp>
#include <brood/detail/prefetch.hpp>

namespace brood::detail {

inline constexpr int kMaxBatch = 1024;

struct Sample {
  /// Its first record's place, which is drawn a step ahead.
  std::uint32_t start;
  TdTerms terms;
};

/// What a learner's threads pass to each other.
template <class Env>
struct LearnerScratch : Actor<Env> {
  /// Negative if the acting network is to choose.
  int random_action;
};

/// `Schedule` is the threads of one learner, with their Q-networks. It has:
///
///   each(count, body)   calls body(i) for each i below count, shared among the threads
///   each_on_the_side    the same, among those that the networks leave idle
///   alone(body)         calls body() on one thread
///   backward(clips, f)  has the idle threads call f() too
///   sync()              waits for all, as the networks' functions do before they return
///   size()              its threads
///   batch()             its samples of an update, from first_sample() on
///
/// Several schedules may share a learner. Each then plays the same steps and writes the same
/// replay, and the one that leads() keeps the result. In each step they meet(), or do so within the
/// networks, so that none overwrites a record that another still reads.
template <class Env, class Schedule>
class DqnLearner {
 public:
  /// `samples` has room for a batch.
  BROOD_HD DqnLearner(const Env& env, const DqnJob& job, std::size_t index, Schedule& schedule,
                      LearnerScratch<Env>& board, Sample* samples)
      : env_(&env),
        job_(&job),
        index_(index),
        schedule_(&schedule),
        board_(&board),
        samples_(samples),
        own_(job.hyperparameters[index]),
        clock_(job.clocks[index]),
        ring_(job.settings.capacity, clock_.steps) {}

  BROOD_HD void train() {
    schedule_->alone([&] {
      board_->load(*env_, *job_, index_);
      board_->random_action = explore(clock_.steps);
    });
    draw_samples(clock_.steps, ring_);
    schedule_->sync();
    // An update is made during the next step, so that the first threads can build its inputs
    // meanwhile.
    bool learns = false;
    for (std::uint32_t left = settings().steps;; --left) {
      const bool goes_on = left > 0 && board_->episodes < settings().max_episodes;
      const bool learnt = learns;
      learns = goes_on && clock_.steps >= settings().warmup &&
               tick(clock_.steps_since_update, settings().train_every);
      if (goes_on) present(learns);
      if (learnt) {
        update();
      } else {
        schedule_->sync();
      }
      if (!goes_on) break;
      step(learns);
    }
    if (schedule_->leads()) schedule_->alone([&] { board_->store(*job_, index_, clock_); });
  }

 private:
  using State = typename Env::State;

  [[nodiscard]] BROOD_HD int inputs() const { return observation_count(*env_); }
  [[nodiscard]] BROOD_HD int actions() const { return action_count(*env_); }
  [[nodiscard]] BROOD_HD const DqnSettings& settings() const { return job_->settings; }
  [[nodiscard]] BROOD_HD StepDraws draws(std::uint64_t step) const {
    return {job_->streams, index_, step};
  }
  template <class Seen>
  [[nodiscard]] BROOD_HD Record<Seen>* records() const {
    return reinterpret_cast<Record<Seen>*>(job_->replay[index_].data());
  }

  /// Draws the replay samples for the coming step, if it will learn, and prefetches their records.
  BROOD_HD void draw_samples(std::uint64_t step, const RingBuffer& ring) const {
    std::uint32_t waited = clock_.steps_since_update;
    if (step < settings().warmup || !tick(waited, settings().train_every)) return;
    schedule_->each_on_the_side(schedule_->batch(), [&](int sample) {
      const std::uint32_t start =
          draws(step).sample(schedule_->first_sample() + sample).below(ring.filled);
      samples_[sample].start = start;
      if (!settings().stored) prefetch(std::span(records<State>() + start, 1), 1);
    });
  }

  /// Acts, and runs the forward and backward passes. The update comes later.
  BROOD_HD void step(bool learns) {
    const bool greedy = board_->random_action < 0;
    const Pass last = settings().double_q ? Pass::choice : Pass::target;
    schedule_->forward({greedy ? Pass::acting : Pass::online, learns ? last : Pass::acting});
    RingBuffer grown = ring_;
    grown.advance();
    const auto move_on = [&] {
      schedule_->alone([&] {
        act();
        board_->random_action = explore(clock_.steps + 1);
      });
      draw_samples(clock_.steps + 1, grown);
    };
    if (learns) {
      schedule_->each(schedule_->batch(), [&](int sample) { find_delta(sample, last); });
      schedule_->sync();
      schedule_->backward(settings().largest_norm > 0, move_on);
    } else {
      schedule_->meet();
      move_on();
      schedule_->sync();
    }

    if (settings().stored) {
      store_inputs();
    } else {
      schedule_->alone([&] { records<State>()[ring_.head] = board_->latest; });
    }
    schedule_->sync();
    ++clock_.steps;
    ring_ = grown;
  }

  /// How many of an observation's inputs each of that many threads builds.
  [[nodiscard]] BROOD_HD int share_among(int threads) const {
    return ceil_div(inputs(), threads * kInputRun) * kInputRun;
  }

  /// Builds the inputs of every pass. Several threads share each wide observation.
  BROOD_HD void present(bool learns) const {
    const int batch = schedule_->batch();
    const int share = share_among(std::max(schedule_->size() / (batch + 1), 1));
    const int parts = inputs() <= kInputRun ? 1 : ceil_div(inputs(), share);
    schedule_->each((batch + 1) * parts, [&](int item) {
      const bool acting = item >= batch * parts;
      const int part = parts == 1 ? 0 : acting ? item - batch * parts : item / batch;
      const int first = part * share;
      const int end = parts == 1 ? inputs() : std::min(first + share, inputs());
      if (acting) {
        build_inputs(*env_, board_->state, first, end, into(Pass::acting, 0));
      } else if (learns && settings().stored) {
        present_sample<StoredInputs<Env>>(item - part * batch, first, end);
      } else if (learns) {
        present_sample<State>(item - part * batch, first, end);
      }
    });
  }

  [[nodiscard]] BROOD_HD auto into(Pass pass, int sample) const {
    return [schedule = schedule_, pass, sample](int i, float input) {
      schedule->set_input(pass, sample, i, input);
    };
  }

  template <class Seen>
  BROOD_HD void present_sample(int sample, int first, int end) const {
    const Record<Seen>* all = records<Seen>();
    const std::uint32_t start = samples_[sample].start;
    std::uint32_t place = start;
    const auto follow = [&] { return ring_.follow(all, place, own_.n_step, own_.gamma); };
    const auto show = [&](TdTerms terms, const Seen& before, const Seen& after) {
      if (first == 0) samples_[sample].terms = terms;
      build_inputs(*env_, before, first, end, into(Pass::online, sample));
      build_inputs(*env_, after, first, end, into(Pass::target, sample));
    };
    // Copying the record issues its loads together, and most samples need no other.
    if constexpr (sizeof(Seen) <= kLineBytes / 2) {
      Record<Seen> record = all[start];
      const TdTerms terms = follow();
      if (place != start) record.after = all[place].after;
      show(terms, record.before, record.after);
    } else {
      const TdTerms terms = follow();
      show(terms, all[start].before, all[place].after);
    }
  }

  [[nodiscard]] BROOD_HD int explore(std::uint64_t step) const {
    return random_action(settings(), own_.epsilon_end, step, draws(step).exploration(), actions());
  }

  [[nodiscard]] BROOD_HD int best_action(Pass pass, int sample) const {
    return action_of(*env_, [&](int action) { return schedule_->q(pass, sample, action); });
  }

  BROOD_HD void find_delta(int sample, Pass chooser) const {
    const TdTerms terms = samples_[sample].terms;
    const float ahead = schedule_->q(Pass::target, sample, best_action(chooser, sample));
    const float error = schedule_->q(Pass::online, sample, std::min(terms.action, actions() - 1)) -
                        (terms.reward + terms.discount * ahead);
    const float delta = settings().huber ? std::min(std::max(error, -1.F), 1.F) : 2 * error;
    const float share = delta / static_cast<float>(settings().shape.batch);
    for (int action = 0; action < actions(); ++action) {
      schedule_->set_delta(sample, action, action == terms.action ? share : 0);
    }
  }

  BROOD_HD void act() const {
    const int random = board_->random_action;
    board_->step(*env_, random < 0 ? best_action(Pass::acting, 0) : random, draws(clock_.steps));
  }

  BROOD_HD void store_inputs() const {
    const Record<State>& latest = board_->latest;
    Record<StoredInputs<Env>>& record = records<StoredInputs<Env>>()[ring_.head];
    const int share = share_among(schedule_->size());
    schedule_->each(ceil_div(inputs(), share), [&](int part) {
      const int end = std::min((part + 1) * share, inputs());
      if (part == 0) record.outcome = latest.outcome;
      build_inputs(*env_, latest.before, part * share, end,
                   [&](int i, float input) { record.before.values[i] = input; });
      build_inputs(*env_, latest.after, part * share, end,
                   [&](int i, float input) { record.after.values[i] = input; });
    });
  }

  BROOD_HD void update() {
    ++clock_.updates;
    clock_.first_share += AdamStep::kFirstRate * (1 - clock_.first_share);
    clock_.second_share += AdamStep::kSecondRate * (1 - clock_.second_share);
    schedule_->descend(
        {own_.learning_rate, clock_.first_share, clock_.second_share, settings().largest_norm});
    if (tick(clock_.updates_since_target, own_.target_every)) schedule_->refresh(Pass::target);
    if (settings().act_every > 1 && tick(clock_.updates_since_acting, settings().act_every))
      schedule_->refresh(Pass::acting);
  }

  const Env* env_;
  const DqnJob* job_;
  std::size_t index_;
  Schedule* schedule_;
  LearnerScratch<Env>* board_;
  Sample* samples_;
  Hyperparameters own_;
  /// Every thread keeps its own copy of these two. Episodes are counted in the shared scratch.
  LearnerClock clock_;
  RingBuffer ring_;
};

}  // namespace brood::detail
