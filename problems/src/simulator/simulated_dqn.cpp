// DQN in a simulator, whose states cannot be copied. A learner keeps a ring of its observations,
// and what DqnLearner takes for a state is a row of that. After a resume, or where a learner has
// inherited another's state, its episode is played again from the seed and the actions in replay.
#include "simulated_dqn.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include <brood/detail/dqn_adapter.hpp>

namespace brood::detail {
namespace simulated {

struct Seen {
  std::uint32_t row;
  std::uint32_t truncated;
};

/// The start of a learner's state column, which the ring follows. Any bytes must be safe to use.
struct Diary {
  /// Where DqnLearner keeps its state.
  Seen latest;
  std::uint32_t episode_seed;
  std::uint32_t next_row;
};

/// Each step in replay may have begun an episode, and so have two observations of its own.
std::size_t ring_rows(const DqnSettings& settings) {
  return 2 * std::size_t{settings.capacity} + 3;
}

/// The environment of one learner.
class Stage {
 public:
  using State = Seen;
  static constexpr bool kSizedAtRunTime = true;

  Stage(Simulator& simulator, const Environment::Traits& traits, std::uint32_t copy,
        std::span<std::byte> column)
      : simulator_(&simulator),
        traits_(&traits),
        copy_(copy),
        diary_(reinterpret_cast<Diary*>(column.data())),
        ring_(rows(std::span(reinterpret_cast<float*>(diary_ + 1),
                             (column.size() - sizeof(Diary)) / sizeof(float)),
                   traits.observations)) {}

  [[nodiscard]] int observations() const { return static_cast<int>(ring_.width); }
  [[nodiscard]] int actions() const { return static_cast<int>(traits_->actions); }
  [[nodiscard]] std::span<const float> observe(const Seen& seen) const {
    return ring_[seen.row % ring_.count];
  }

  Seen reset(Rng& rng) const {
    diary_->episode_seed = rng.bits();
    std::vector<float> observation(ring_.width);
    simulator_->reset(copy_, diary_->episode_seed, observation);
    return {keep(observation), 0};
  }
  Transition step(Seen& seen, int action) const {
    std::vector<float> observation(ring_.width);
    const Simulator::Outcome outcome = take(action, observation);
    seen = {keep(observation), outcome.truncated ? 1U : 0U};
    return {static_cast<float>(outcome.reward), outcome.terminated};
  }

  /// The seed and the actions of the episode under way, as far as replay has them.
  [[nodiscard]] std::vector<std::uint32_t> episode(const LearnerClock& clock,
                                                   std::span<const Record<Seen>> replay) const {
    std::vector<std::uint32_t> script{diary_->episode_seed};
    for (std::uint64_t back = std::min<std::uint64_t>(clock.episode_steps, replay.size()); back > 0;
         --back)
      script.push_back(replay[(clock.steps - back) % replay.size()].outcome.action %
                       traits_->actions);
    return script;
  }

  /// Returns whether the script has led the copy to the latest observation.
  [[nodiscard]] bool replay(std::span<const std::uint32_t> script) const {
    std::vector<float> observation(ring_.width);
    simulator_->reset(copy_, script.front(), observation);
    for (const std::uint32_t action : script.subspan(1)) {
      const Simulator::Outcome outcome = take(static_cast<int>(action), observation);
      if (outcome.terminated || outcome.truncated) return false;
    }
    scale(observation);
    return std::ranges::equal(observation, observe(diary_->latest));
  }

  void restart(Rng rng) const { diary_->latest = reset(rng); }

 private:
  Simulator::Outcome take(int action, std::span<float> observation) const {
    const Action numbered = traits_->action.first + action;
    Simulator::Outcome outcome;
    simulator_->step({&copy_, 1}, {&numbered, 1}, rows(observation, ring_.width), {&outcome, 1});
    return outcome;
  }
  void scale(std::span<float> observation) const {
    for (std::size_t i = 0; i < traits_->scales.size(); ++i) observation[i] *= traits_->scales[i];
  }
  [[nodiscard]] std::uint32_t keep(std::span<float> observation) const {
    const auto row = static_cast<std::uint32_t>(diary_->next_row % ring_.count);
    scale(observation);
    std::ranges::copy(observation, ring_[row].begin());
    diary_->next_row = row + 1;
    return row;
  }

  Simulator* simulator_;
  const Environment::Traits* traits_;
  std::uint32_t copy_;
  Diary* diary_;
  Rows<float> ring_;
};

class Learners final : public DqnKernels {
 public:
  Learners(Simulator& simulator, const Environment::Traits& traits, std::uint32_t first_copy)
      : simulator_(&simulator), traits_(&traits), first_copy_(first_copy) {}

  [[nodiscard]] std::size_t state_bytes(const DqnSettings& settings) const override {
    return sizeof(Diary) + ring_rows(settings) * traits_->observations * sizeof(float);
  }
  [[nodiscard]] std::size_t record_bytes(bool /*stored*/) const override {
    return sizeof(Record<Seen>);
  }
  void reserve(Context& /*context*/, const DqnSettings& /*settings*/,
               std::size_t /*learners*/) override {}

  void train(Context& /*context*/, const DqnJob& given) override {
    DqnJob job = given;
    job.settings.stored = false;  // The ring stores the inputs already.
    for (std::uint32_t i = 0; i < job.learners(); ++i) {
      const Stage stage(*simulator_, *traits_, first_copy_ + i, job.states[i]);
      const std::span replay(reinterpret_cast<Record<Seen>*>(job.replay[i].data()),
                             job.settings.capacity);
      LearnerClock& clock = job.clocks[i];
      const std::vector<std::uint32_t> script = stage.episode(clock, replay);
      // Without the script, a throw leaves the copy's place unknown.
      const bool in_place = std::exchange(played_[i], {}) == script;
      if (clock.steps > 0 && !in_place && !stage.replay(script)) {
        replay[(clock.steps - 1) % replay.size()].outcome.last = 1;
        clock.episode_steps = 0;
        stage.restart(StepDraws(job.streams, i, clock.steps).first_start());
      }
      train_on_cpu(stage, job, i);
      played_[i] = stage.episode(clock, replay);
    }
  }

 private:
  Simulator* simulator_;
  const Environment::Traits* traits_;
  std::uint32_t first_copy_;
  /// What each learner's copy has played of its episode.
  std::map<std::uint32_t, std::vector<std::uint32_t>> played_;
};

}  // namespace simulated

std::unique_ptr<DqnKernels> simulated_dqn(Simulator& simulator, const Environment::Traits& traits,
                                          std::uint32_t first_copy) {
  return std::make_unique<simulated::Learners>(simulator, traits, first_copy);
}

}  // namespace brood::detail
