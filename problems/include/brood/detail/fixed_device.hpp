#pragma once

#include <cstdint>
#include <span>

#include <brood/detail/fixed_q_networks.hpp>
#include <brood/detail/replay.hpp>

namespace brood::detail {

/// What a learner in fixed point has counted. It starts as zeros, and checkpoints hold its bytes.
struct FixedTally {
  std::uint64_t saturations;
  /// The hardware's clock cycles, in acting and in updates. The integer model has none.
  std::uint64_t acting_cycles;
  std::uint64_t update_cycles;
};

/// A trainer that does what FixedQNetworks does, but has a replay memory of its own.
class FixedDevice {
 public:
  FixedDevice() = default;
  FixedDevice(const FixedDevice&) = delete;
  FixedDevice& operator=(const FixedDevice&) = delete;
  virtual ~FixedDevice() = default;

  virtual void load(const FixedSettings& settings, std::uint32_t capacity,
                    const QWeights& weights) = 0;
  /// Returns what it has counted since load().
  virtual FixedTally store(const QWeights& weights) = 0;

  virtual void remember(std::uint32_t slot, Outcome outcome, std::span<const float> before,
                        std::span<const float> after) = 0;
  virtual int act(std::span<const float> inputs) = 0;
  virtual void update(FixedUpdate command, const RingBuffer& ring) = 0;
};

}  // namespace brood::detail
