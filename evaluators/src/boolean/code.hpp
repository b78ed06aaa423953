// What the CPU's interpreter runs: three-address code over rows of bits.
//
// Rows are numbered through the inputs, then each ADF's arguments and temporaries, then the
// outputs' temporaries. No ADF can call itself, so every row has a fixed place and a call needs no
// frame. Leaves cost no instruction: they are operands.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>

#include <brood/evaluators/boolean.hpp>

namespace brood::detail {

/// The first four match gates::, so bit 0 says "or" and bit 1 "inverted".
enum Opcode : std::uint8_t {
  kOpAnd,
  kOpOr,
  kOpNand,
  kOpNor,
  kOpXor,
  /// to = a.
  kOpMove,
  /// Runs the ADF whose code starts at `a + (b << 16)`.
  kOpCall,
  kOpReturn,
  /// Compares row `a` with output `b`'s target.
  kOpOutput,
  kOpEnd,
};

struct alignas(8) Instruction {
  std::uint16_t a;
  std::uint16_t b;
  std::uint16_t to;
  Opcode opcode;

  [[nodiscard]] std::uint32_t callee() const { return a | std::uint32_t{b} << 16U; }
};

/// One 64-bit store, where compilers would make four small ones. The rows are below 2^16.
inline void write_instruction(Instruction& instruction, std::uint64_t opcode, std::uint64_t a,
                              std::uint64_t b, std::uint64_t to) {
  const std::uint64_t bits = a | b << 16U | to << 32U | opcode << 48U;
  std::memcpy(&instruction, &bits, sizeof bits);
}

inline void write_call(Instruction& instruction, std::uint32_t entry) {
  write_instruction(instruction, kOpCall, entry, 0, 0);
}

/// A program's code starts with a jump over its ADFs, written as a call that never returns.
inline constexpr std::uint32_t kMostNestedCalls = Programs::kMostAdfs + 1;

/// The most that a program of a space can need.
struct CodeLimits {
  std::size_t instructions = 0;
  std::uint32_t rows = 0;

  CodeLimits() = default;
  explicit CodeLimits(const Programs& space) {
    // A tree of n nodes has n - 1 operands; the dearest function for each operand sets the bound.
    double per_operand = space.adfs > 0 ? 1 + 2.0 / space.adf_arguments : 0;
    std::uint32_t arity = space.adfs > 0 ? space.adf_arguments : 1;
    for (const Node function : std::span(space.functions).first(space.function_count)) {
      per_operand = std::max(per_operand, function.arity() == 2 ? 0.5 : 1.0);
      arity = std::max(arity, function.arity());
    }
    const auto code = [&](std::uint32_t size) {
      return static_cast<std::size_t>(per_operand * size) + 3;
    };
    // A temporary holds the result of a subtree of two nodes or more. `if` needs one besides.
    const auto temporaries = [&](std::uint32_t size) {
      return std::min(space.max_depth * (arity - 1), size / 2) + 2;
    };
    instructions = 2 + space.adfs * code(space.max_adf_size) + space.outputs * code(space.max_size);
    rows = space.inputs + space.adfs * (space.adf_arguments + temporaries(space.max_adf_size)) +
           temporaries(space.max_size);
  }
};

}  // namespace brood::detail
