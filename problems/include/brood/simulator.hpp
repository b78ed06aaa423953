// Environments whose state only other code knows, such as Gymnasium's. `control` and `dqn` step
// them on the host, from the thread that runs the search.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <brood/registry.hpp>

namespace brood {

/// Any number of copies of an environment, numbered as the caller likes. Each function may throw
/// Interrupted, which ends the run with a checkpoint.
class Simulator {
 public:
  struct Description {
    /// The bounds of each number that it observes, which may be infinite.
    std::vector<float> observation_lows;
    std::vector<float> observation_highs;
    /// How many discrete actions it has, and the number of the first.
    std::uint32_t actions = 0;
    int first_action = 0;
    /// With none of those, the bounds of each continuous action: all finite, or none.
    std::vector<float> action_lows{};
    std::vector<float> action_highs{};
    /// The mean return that counts as solved.
    std::optional<double> threshold{};
  };
  struct Outcome {
    double reward = 0;
    bool terminated = false;
    bool truncated = false;
  };

  Simulator() = default;
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  virtual ~Simulator() = default;

  virtual Description describe() = 0;
  /// Starts an episode. For a run to be reproducible, `seed` and the actions must decide it.
  virtual void reset(std::uint32_t copy, std::uint32_t seed, std::span<float> observation) = 0;
  /// Takes a step in each of `copies`, and fills a row of `observations` and an outcome for each.
  virtual void step(std::span<const std::uint32_t> copies, std::span<const Action> actions,
                    Rows<float> observations, std::span<Outcome> outcomes) = 0;
};

using SimulatorMaker = std::function<std::unique_ptr<Simulator>()>;

/// Adds an environment of that name. Each search makes its own simulator.
void register_simulator(Registry& registry, std::string name, SimulatorMaker make);

}  // namespace brood
