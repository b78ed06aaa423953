#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <brood/detail/fixed_device.hpp>
#include <brood/internal/register_bus.hpp>

namespace brood::detail {

/// Drives the trainer in hardware/rtl. `bus` must outlive it, and have no other user.
class RtlTrainer final : public FixedDevice {
 public:
  explicit RtlTrainer(RegisterBus& bus);

  /// Throws InputError, with the parameters that they need, unless these fit the hardware's.
  void require_fit(const FixedSettings& settings, std::uint32_t capacity) const;

  void load(const FixedSettings& settings, std::uint32_t capacity,
            const QWeights& weights) override;
  FixedTally store(const QWeights& weights) override;

  void remember(std::uint32_t slot, Outcome outcome, std::span<const float> before,
                std::span<const float> after) override;
  int act(std::span<const float> inputs) override;
  void update(FixedUpdate command, const RingBuffer& ring) override;

 private:
  void set(std::uint32_t setting, std::uint32_t value) const;
  /// Waits for a command, and adds what it took to `cycles`.
  void count(std::uint64_t& cycles);

  RegisterBus* bus_;
  int lanes_;
  FixedSettings settings_;
  /// The gene at each place of a network's memory, or -1 for padding.
  std::vector<int> genes_;
  /// What each slot of the replay memory holds, so that a learner that comes back need not send it.
  std::vector<std::vector<std::uint32_t>> slots_;
  FixedTally tally_{};
  std::uint32_t cycles_ = 0;
  std::uint32_t saturations_ = 0;
};

}  // namespace brood::detail
