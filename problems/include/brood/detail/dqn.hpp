// Deep Q-learning as the problem sees it, whatever the environment's type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include <brood/buffer.hpp>
#include <brood/detail/fixed_device.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

/// Replay holds an action in 16 bits.
inline constexpr int kMaxDqnActions = 65'536;

/// What may differ from one learner to the next.
struct Hyperparameters {
  float learning_rate;
  float gamma;
  float epsilon_end;
  std::uint32_t target_every;
  std::uint32_t n_step;
  /// In fixed point.
  FixedFormat value;
  FixedFormat weight;
};

/// What all learners share. docs/options.md explains each.
struct DqnSettings {
  QShape shape{};
  std::uint32_t steps = 500;
  std::uint64_t max_episodes = std::numeric_limits<std::uint64_t>::max();
  std::uint32_t capacity = 50'000;
  std::uint32_t warmup = 500;
  std::uint32_t train_every = 1;
  std::uint32_t act_every = 1;
  float epsilon_start = 1;
  std::uint32_t epsilon_steps = 5000;
  float largest_norm = 10;
  bool huber = true;
  bool double_q = true;
  /// Whether replay holds the network's inputs, and not the states that they are built from.
  bool stored = false;
  bool tf32 = true;
  bool fixed_point = false;

  [[nodiscard]] BROOD_HD FixedSettings in_fixed_point(const Hyperparameters& own) const {
    constexpr FixedFormat kDiscount = FixedSettings::kDiscount;
    // The squared loss has twice the slope.
    const float rate = (huber ? 1.F : 2.F) * own.learning_rate;
    return {shape,
            own.value,
            own.weight,
            step_shift_for(rate, shape.batch, own.value, own.weight),
            kDiscount.quantize(own.gamma),
            own.n_step,
            huber,
            double_q};
  }
};

/// How far a learner has come. It starts as zeros, and checkpoints hold its bytes.
struct LearnerClock {
  std::uint64_t steps;
  std::uint64_t updates;
  std::uint64_t episodes;
  std::uint32_t episode_steps;
  std::uint32_t steps_since_update;
  std::uint32_t updates_since_target;
  std::uint32_t updates_since_acting;
  /// As in AdamStep.
  float first_share;
  float second_share;
};

struct DqnWork {
  std::uint64_t steps;
  std::uint64_t updates;
};

/// A generation's training. Each column has a row for each learner.
struct DqnJob {
  DqnSettings settings;
  const Hyperparameters* hyperparameters;
  LearnerClock* clocks;
  Rows<float> online;
  Rows<float> target;
  /// No width if the online network acts.
  Rows<float> acting;
  Rows<float> first_moment;
  Rows<float> second_moment;
  Rows<std::byte> states;
  Rows<std::byte> replay;
  /// They do not depend on the generation, so training is the same however it is cut into
  /// generations.
  Streams streams;
  /// Grows by what was done.
  DqnWork* work;
  /// In fixed point. Without a device, the integer model trains in the workspaces.
  FixedTally* tallies = nullptr;
  FixedDevice* device = nullptr;
  Rows<std::int32_t> workspaces{};

  [[nodiscard]] constexpr std::size_t learners() const { return online.count; }
  [[nodiscard]] BROOD_HD FixedSettings fixed_settings(std::size_t i) const {
    return settings.in_fixed_point(hyperparameters[i]);
  }
  [[nodiscard]] constexpr QWeights weights(std::size_t i) const {
    return {online[i].data(), target[i].data(), acting.width == 0 ? nullptr : acting[i].data(),
            first_moment[i].data(), second_moment[i].data()};
  }
};

/// The part that is compiled for each environment.
class DqnKernels {
 public:
  DqnKernels() = default;
  DqnKernels(const DqnKernels&) = delete;
  DqnKernels& operator=(const DqnKernels&) = delete;
  virtual ~DqnKernels() = default;

  [[nodiscard]] virtual std::size_t state_bytes(const DqnSettings& settings) const = 0;
  /// Of one step in replay.
  [[nodiscard]] virtual std::size_t record_bytes(bool stored) const = 0;
  virtual void reserve(Context& context, const DqnSettings& settings, std::size_t learners) = 0;
  /// On a GPU it returns before the work is done.
  virtual void train(Context& context, const DqnJob& job) = 0;
};

}  // namespace brood::detail
