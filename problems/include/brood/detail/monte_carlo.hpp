// Monte Carlo control as the problem sees it, whatever the environment's type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/buffer.hpp>
#include <brood/detail/q_table.hpp>
#include <brood/detail/trajectories.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

/// When an agent's experience reaches the others.
enum class Sharing : std::uint8_t {
  /// Once every agent has played its episode.
  sync,
  /// As soon as its episode ends. On a GPU, a child kernel sees to it.
  async,
  /// The same, and the child launches a kernel with a thread for each step.
  nested_async,
};

struct MonteCarloCounts {
  std::uint64_t steps;
  /// The returns that agents found, and those that reached the table.
  std::uint64_t returns_found;
  std::uint64_t returns_merged;
  /// Child kernels that could not be launched, whose parent did their work.
  std::uint64_t refused_launches;
  /// Times that the environment gave a state a number out of range.
  std::uint64_t bad_numbers;
};

/// Episodes for the agents of one learner, all in one launch.
struct Round {
  static constexpr int kTied = -1;

  QTable table;
  /// Each state's best action, or kTied. Null if the table changes during the round.
  const int* leaders;
  Trajectories trajectories;
  Sharing sharing;
  /// Agent i plays episodes i, i + agents and so on.
  std::size_t agents;
  std::size_t episodes;
  /// The learner's gene, and what it is multiplied by now.
  const float* epsilon;
  float epsilon_share;
  float gamma;
  bool exploring_starts;
  /// Episode i has the stream `first_stream + i`.
  Streams streams;
  std::uint64_t first_stream;
  MonteCarloCounts* counts;
};

/// Episodes of greedy policies. Ties go to the first action.
struct GreedyEpisodes {
  Rows<const float> values;
  /// A row for each table, with each episode's sum of rewards.
  Rows<double> returns;
  Streams streams;
  MonteCarloCounts* counts;
};

/// The part that is compiled for each environment that numbers its states. On a GPU, its functions
/// return before the work is done.
class MonteCarloKernels {
 public:
  struct Traits {
    std::int64_t states;
    int max_steps;
    /// Whether an episode can start in any state.
    bool starts_anywhere;
  };

  MonteCarloKernels() = default;
  MonteCarloKernels(const MonteCarloKernels&) = delete;
  MonteCarloKernels& operator=(const MonteCarloKernels&) = delete;
  virtual ~MonteCarloKernels() = default;

  [[nodiscard]] virtual Traits traits() const = 0;
  /// Makes ready for rounds that are not `sync`, of up to this many episodes. Throws InputError if
  /// they cannot run on this device.
  virtual void allow_async(Context& context, std::size_t episodes) = 0;
  virtual void play(Context& context, const Round& round) = 0;
  virtual void play(Context& context, const GreedyEpisodes& episodes) = 0;
};

}  // namespace brood::detail
