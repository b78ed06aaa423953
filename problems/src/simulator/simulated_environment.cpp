// Makes an Environment of a Simulator. A tile of networks steps together, each in a copy of its
// own.
#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include <brood/detail/network_tile.hpp>
#include <brood/simulator.hpp>

#include "simulated_dqn.hpp"

namespace brood {
namespace detail::simulated {

/// Networks start with weights for inputs of about 1. A bound above 1e6 stands for none.
std::vector<float> scales_of(const Simulator::Description& described) {
  std::vector<float> scales;
  for (std::size_t i = 0; i < described.observation_lows.size(); ++i) {
    const float bound = std::max(-described.observation_lows[i], described.observation_highs[i]);
    const bool awkward = (bound > 1e-6F && bound < 0.25F) || (bound > 16 && bound <= 1e6F);
    scales.push_back(awkward ? 1 / bound : 1);
  }
  return scales;
}

ActionRule rule_of(const Simulator::Description& described) {
  if (described.actions > 0) return {.first = described.first_action};
  const auto& lows = described.action_lows;
  const auto& highs = described.action_highs;
  require(!lows.empty() && lows.size() == highs.size(), "an environment needs actions");
  const auto is_finite = [](float bound) { return std::isfinite(bound); };
  const auto finite =
      std::ranges::count_if(lows, is_finite) + std::ranges::count_if(highs, is_finite);
  if (finite == 0) return {.continuous = true};
  require(finite == 2 * std::ssize(lows),
          "the bounds of continuous actions must all be finite, or none");
  ActionRule rule{.continuous = true, .limit = 1};
  for (std::size_t k = 0; k < lows.size(); ++k) {
    require(lows[k] <= highs[k], "an action's lower bound is above its upper");
    const float centre = std::midpoint(lows[k], highs[k]);
    float reach = std::min(highs[k] - centre, centre - lows[k]);
    // Rounding must not take an action out of its bounds.
    while (centre + reach > highs[k] || centre - reach < lows[k])
      reach = std::nextafter(reach, 0.F);
    rule.reaches.push_back(reach);
    rule.centres.push_back(centre);
  }
  return rule;
}

/// Plays a batch of episodes. A lane whose episode has ended takes the next job.
class Episodes {
 public:
  Episodes(Simulator& simulator, const Environment::Traits& traits, const Rollouts& rollouts)
      : simulator_(&simulator),
        traits_(&traits),
        rollouts_(&rollouts),
        networks_(rollouts.plan, false),
        inputs_(traits.observations),
        outputs_(traits.actions),
        observations_(std::size_t{kTileLanes} * traits.observations) {}

  void play() {
    std::vector<std::uint32_t> live;
    for (std::uint32_t lane = 0; lane < kTileLanes && start(lane); ++lane) live.push_back(lane);
    while (!live.empty()) live = step(live);
  }

 private:
  bool start(std::uint32_t lane) {
    if (next_job_ == rollouts_->jobs()) return false;
    const std::size_t job = jobs_.at(lane) = next_job_++;
    const std::span observation = rows(std::span(observations_), inputs_.size())[lane];
    simulator_->reset(lane, rollouts_->rng(job).bits(), observation);
    networks_.load(lane, rollouts_->genome(job));
    rollouts_->returns.data[job] = 0;
    show(lane, observation);
    return true;
  }

  void show(std::uint32_t lane, std::span<const float> observation) {
    for (std::size_t i = 0; i < inputs_.size(); ++i)
      inputs_[i].lanes[lane] = observation[i] * traits_->scales[i];
  }

  /// Returns the lanes that go on.
  std::vector<std::uint32_t> step(std::span<const std::uint32_t> live) {
    std::uint32_t mask = 0;
    for (const std::uint32_t lane : live) mask |= 1U << lane;
    networks_.step(mask, inputs_.data(), outputs_.data());
    std::vector<Action> actions;
    std::vector<float> outputs(outputs_.size());
    for (const std::uint32_t lane : live) {
      std::ranges::transform(outputs_, outputs.begin(),
                             [lane](const auto& row) { return row.lanes[lane]; });
      actions.push_back(traits_->action.apply(outputs));
    }

    const Rows<float> seen{observations_.data(), live.size(), inputs_.size()};
    std::vector<Simulator::Outcome> outcomes(live.size());
    simulator_->step(live, actions, seen, outcomes);
    *rollouts_->steps += live.size();
    for (std::size_t k = 0; k < live.size(); ++k) {
      show(live[k], seen[k]);
      rollouts_->returns.data[jobs_.at(live[k])] += outcomes[k].reward;
    }
    std::vector<std::uint32_t> going;
    for (std::size_t k = 0; k < live.size(); ++k) {
      const bool ended = outcomes[k].terminated || outcomes[k].truncated;
      if (!ended || start(live[k])) going.push_back(live[k]);
    }
    return going;
  }

  Simulator* simulator_;
  const Environment::Traits* traits_;
  const Rollouts* rollouts_;
  NetworkTile networks_;
  std::vector<NetworkTile::Row<float>> inputs_;
  std::vector<NetworkTile::Row<float>> outputs_;
  std::vector<float> observations_;
  std::array<std::size_t, kTileLanes> jobs_{};
  std::size_t next_job_ = 0;
};

class SimulatedEnvironment final : public Environment {
 public:
  explicit SimulatedEnvironment(SimulatorMaker make) : make_(std::move(make)) {}

  Traits setup(Context& /*context*/) override {
    simulator_ = make_();
    const Simulator::Description described = simulator_->describe();
    require(described.observation_lows.size() == described.observation_highs.size(),
            "each observation needs both of its bounds");
    const std::size_t actions =
        described.actions > 0 ? described.actions : described.action_lows.size();
    const Settings defaults{{"population", "32"},
                            {"episodes", "3"},
                            {"dqn.episodes", "3"},
                            {"dqn.validation-episodes", "100"}};
    return traits_ = {.observations = static_cast<std::uint32_t>(described.observation_lows.size()),
                      .actions = static_cast<std::uint32_t>(actions),
                      .scales = scales_of(described),
                      .action = rule_of(described),
                      .threshold = described.threshold,
                      .defaults = defaults,
                      .simulated = true};
  }

  void play(Context& /*context*/, const Rollouts& rollouts) override {
    Episodes(*simulator_, traits_, rollouts).play();
  }

  Trace trace(const Trace::Policy& policy, Rng rng) override {
    const std::uint32_t copy = 0;
    Trace trace;
    std::vector<float> observation(traits_.observations);
    simulator_->reset(copy, rng.bits(), observation);
    for (Simulator::Outcome outcome;
         !outcome.terminated && !outcome.truncated && trace.rewards.size() < Trace::kMaxSteps;) {
      std::ranges::transform(observation, traits_.scales, std::back_inserter(trace.inputs),
                             std::multiplies());
      const Action action = traits_.action.apply(policy(trace.inputs));
      simulator_->step({&copy, 1}, {&action, 1}, rows(std::span(observation), observation.size()),
                       {&outcome, 1});
      trace.rewards.push_back(static_cast<float>(outcome.reward));
    }
    return trace;
  }

  std::unique_ptr<DqnKernels> dqn() override {
    if (traits_.action.continuous || traits_.actions > kMaxDqnActions) return nullptr;
    return simulated_dqn(*simulator_, traits_, kTileLanes);
  }

 private:
  SimulatorMaker make_;
  std::unique_ptr<Simulator> simulator_;
  Traits traits_;
};

}  // namespace detail::simulated

void register_simulator(Registry& registry, std::string name, SimulatorMaker make) {
  registry.insert({.kind = std::string(detail::Environment::kKind),
                   .name = std::move(name),
                   .summary = {},
                   .space = {},
                   .cpu_only = true,
                   .several_objectives = false,
                   .make = [make = std::move(make)] {
                     return std::make_unique<detail::simulated::SimulatedEnvironment>(make);
                   }});
}

}  // namespace brood
