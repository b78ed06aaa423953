// A walk is one cooling of one circuit by resubstitution. Both devices take the same steps.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include <brood/context.hpp>

namespace brood::detail {

/// Its arrays are on the device.
struct Walk {
  /// A slot's signal must fit 15 bits.
  static constexpr std::uint32_t kMaxSlots = 1U << 14U;
  /// The most gates that a move adds.
  static constexpr std::uint32_t kMaxSteps = 4;

  /// As CircuitGenes reads them, with room for `capacity` gates.
  std::uint32_t* genes = nullptr;
  std::uint32_t inputs = 0;
  std::uint32_t outputs = 0;
  std::uint32_t capacity = 0;
  std::uint32_t moves = 0;
  /// At first, the chance in 2^32 that a move may cost a gate.
  std::uint32_t heat = 0;
  std::uint32_t seed = 0;
  /// If depth matters: the level of each input, and then the highest that each output should have.
  const std::uint32_t* times = nullptr;

  /// For the constant, the inputs, the gates, and those that a move adds before it frees any.
  [[nodiscard]] constexpr std::uint32_t slots() const { return 1 + inputs + capacity + kMaxSteps; }
};

/// What the walks of a batch share. The rows are on the device.
struct WalkCases {
  /// A row's words are a multiple of this.
  static constexpr std::uint32_t kChunkWords = 4;

  const std::uint64_t* inputs = nullptr;
  /// For each output, where it matters. Null if all do everywhere.
  const std::uint64_t* cares = nullptr;
  std::uint32_t words = 0;
  bool xors = false;
};

class WalkRunner {
 public:
  WalkRunner() = default;
  WalkRunner(const WalkRunner&) = delete;
  WalkRunner& operator=(const WalkRunner&) = delete;
  virtual ~WalkRunner() = default;

  /// `walks` is in host memory.
  virtual void run(std::span<const Walk> walks, const WalkCases& cases) = 0;
};

std::unique_ptr<WalkRunner> make_cpu_walks(Context& context);
std::unique_ptr<WalkRunner> make_gpu_walks(Context& context);

}  // namespace brood::detail
