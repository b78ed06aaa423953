// The register map of hardware/rtl/brood_registers.sv.
#pragma once

#include <cstdint>

namespace brood::detail::registers {

inline constexpr std::uint32_t kId = 0x00;
inline constexpr std::uint32_t kStatus = 0x04;
inline constexpr std::uint32_t kLanes = 0x08;
inline constexpr std::uint32_t kReplayValues = 0x0C;
inline constexpr std::uint32_t kCycles = 0x10;
inline constexpr std::uint32_t kSaturations = 0x14;
inline constexpr std::uint32_t kSeed = 0x18;
inline constexpr std::uint32_t kCommand = 0x1C;
inline constexpr std::uint32_t kAction = 0x20;
inline constexpr std::uint32_t kOutcome = 0x24;
inline constexpr std::uint32_t kWeightAt = 0x28;
inline constexpr std::uint32_t kWeight = 0x2C;

// Each of these has a word for each Setting, or for each input.
inline constexpr std::uint32_t kSettings = 0x80;
inline constexpr std::uint32_t kLeast = 0x100;
inline constexpr std::uint32_t kMost = 0x180;
inline constexpr std::uint32_t kObservation = 0x1000;
inline constexpr std::uint32_t kBefore = 0x2000;
inline constexpr std::uint32_t kAfter = 0x3000;

enum Setting : std::uint8_t {
  kInputs,
  /// Of the first of five hidden layers.
  kWidth,
  kLayers = 6,
  kActions,
  kBatch,
  kCapacity,
  kFilled,
  kHead,
  kNStep,
  kGamma,
  kHuber,
  kDouble,
  kStepShift,
  kValueBits,
  kValueFraction,
  kWeightBits,
  kWeightFraction,
};

inline constexpr std::uint32_t kIdentity = 0xB00D'0001;
// Bits of the status, and of a command.
inline constexpr std::uint32_t kBusy = 1;
inline constexpr std::uint32_t kRefused = 2;
inline constexpr std::uint32_t kAct = 1;
inline constexpr std::uint32_t kUpdate = 2;
inline constexpr std::uint32_t kCopyToTarget = 4;
inline constexpr std::uint32_t kCopyToAction = 8;

constexpr std::uint32_t word(std::uint32_t first, std::uint32_t index) { return first + 4 * index; }

}  // namespace brood::detail::registers
