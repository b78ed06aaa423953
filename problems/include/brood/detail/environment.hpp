// An environment as problems see it, whatever its type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <brood/buffer.hpp>
#include <brood/component.hpp>
#include <brood/detail/dqn.hpp>
#include <brood/detail/monte_carlo.hpp>
#include <brood/detail/network_plan.hpp>
#include <brood/model.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

/// Episodes for networks to play. A job is one episode of one network.
struct Rollouts {
  NetworkPlan plan;
  Rows<const std::uint32_t> genomes;
  /// A row for each network, with each episode's sum of rewards.
  Rows<double> returns;
  /// One for each episode, so that all networks meet the same starts.
  Streams streams;
  /// Grows by the steps that were taken.
  std::uint64_t* steps;
  /// Zero on entry.
  std::uint64_t* jobs_taken;
  /// Whether a GPU may fuse multiply-adds and approximate tanh.
  bool fast_math;

  [[nodiscard]] constexpr std::size_t jobs() const { return returns.count * returns.width; }
  [[nodiscard]] constexpr std::span<const std::uint32_t> genome(std::size_t job) const {
    return genomes[job / returns.width];
  }
  [[nodiscard]] BROOD_HD constexpr Rng rng(std::size_t job) const {
    return streams[job % returns.width];
  }
};

/// A row for each step of an episode.
struct Trace {
  /// Gives a network's outputs for the latest of its inputs so far.
  using Policy = std::function<std::vector<float>(std::span<const float> inputs)>;
  static constexpr int kMaxSteps = 1000;

  std::vector<float> inputs;
  std::vector<float> rewards;
};

/// What a policy's outputs ask for.
struct ActionRule {
  /// If not, the action is the number of the largest output, counted from `first`.
  bool continuous = false;
  int first = 0;
  /// If given, an output is held to [-1, 1] and multiplied by this.
  std::optional<float> limit{};
  /// If not empty, output k is then multiplied by reaches[k], and centres[k] is added.
  std::vector<double> reaches{};
  std::vector<double> centres{};

  [[nodiscard]] Action apply(std::span<const float> outputs) const;
};

class Environment : public Component {
 public:
  static constexpr std::string_view kKind = "environment";

  struct Traits {
    std::uint32_t observations = 0;
    std::uint32_t actions = 0;
    /// What each observation is multiplied by for a network. Empty if none is.
    std::vector<float> scales{};
    ActionRule action{};
    /// The mean return that counts as solved.
    std::optional<double> threshold{};
    Settings defaults{};
    /// Whether a Simulator takes its steps: each is dear, and may throw Interrupted.
    bool simulated = false;

    /// A learner takes only the defaults with its name in front, such as "dqn.gamma".
    [[nodiscard]] Settings defaults_for(const std::string& learner) const {
      Settings own;
      for (const auto& [name, value] : defaults) {
        if (name.starts_with(learner + ".")) own[name.substr(learner.size() + 1)] = value;
      }
      return own;
    }
  };

  virtual Traits setup(Context& context) = 0;
  /// On a GPU it returns before the work is done.
  virtual void play(Context& context, const Rollouts& rollouts) = 0;
  /// Plays on the CPU.
  virtual Trace trace(const Trace::Policy& /*policy*/, Rng /*rng*/) { return {}; }
  /// After setup(). Null if DQN cannot learn here.
  virtual std::unique_ptr<DqnKernels> dqn() { return nullptr; }
  /// The same for Monte Carlo control.
  virtual std::unique_ptr<MonteCarloKernels> monte_carlo() { return nullptr; }
};

}  // namespace brood::detail
