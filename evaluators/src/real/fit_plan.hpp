// Where a program's derivatives lie while it is fitted. Each waiting result has a run of columns on
// a stack, with its derivative by each constant beneath it. A function multiplies its operands'
// columns by its own derivatives, so in a tree no column ever moves, and a sum costs nothing.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "interpreter.hpp"

// The fitter is bound by a GPU's instruction cache, which unrolled loops would fill.
#ifdef __CUDA_ARCH__
#define BROOD_ROLLED _Pragma("unroll 1")
#else
#define BROOD_ROLLED
#endif

namespace brood::detail::real {

inline constexpr std::uint32_t kMaxFitted = 32;
/// The rows that are fitted at a time.
inline constexpr std::uint32_t kFitTile = 128;

/// The place of row `i` and column `j` in a packed lower triangle.
BROOD_HD constexpr std::uint32_t packed(std::uint32_t i, std::uint32_t j) {
  return i * (i + 1) / 2 + j;
}

/// The chain rule for one operand: `count` columns go `from` one place `to` another.
struct Chain {
  std::uint8_t from;
  std::uint8_t to;
  std::uint8_t count;
  /// For a constant, its number among the fitted ones, or kMaxFitted.
  std::uint8_t constant;
};

struct alignas(16) FitStep {
  Instruction instruction;
  /// For the left operand, and for the right.
  std::array<Chain, 2> chains;
  /// The result's columns.
  std::uint8_t begin;
  std::uint8_t end;
};

struct FitPlan {
  /// The constants that are fitted: their number, and their places among the genome's values.
  std::uint32_t count;
  std::array<std::uint16_t, kMaxFitted> origins;
  /// The program's columns, and the constant that each belongs to. Only ADFs make them repeat.
  std::uint32_t columns;
  std::array<std::uint16_t, kMaxFitted> labels;

  /// Also fills `steps` from `code`, and gives `constants` the values of the fitted ones.
  BROOD_HD void make(std::span<const Instruction> code, FitStep* steps, float* constants) {
    BROOD_ROLLED
    for (std::size_t i = 0; i < code.size(); ++i) steps[i] = step_for(code[i], steps, i);
    columns = steps[code.size() - 1].end;
    count = 0;
    BROOD_ROLLED
    for (std::uint32_t column = 0; column < columns; ++column) {
      const std::uint8_t known = number_of(labels[column]);
      if (known == kMaxFitted) origins[count++] = labels[column];
      labels[column] = static_cast<std::uint16_t>(known == kMaxFitted ? count - 1 : known);
    }
    BROOD_ROLLED
    for (FitStep& step : std::span(steps, code.size())) {
      const auto link = [&](Chain& chain, const Operand& operand) {
        chain.constant =
            operand.source == Source::constant ? number_of(operand.origin) : kMaxFitted;
        if (chain.constant < count) constants[chain.constant] = bit_cast<float>(operand.bits);
      };
      link(step.chains[0], step.instruction.left());
      link(step.chains[1], step.instruction.right());
    }
  }

 private:
  [[nodiscard]] BROOD_HD std::uint8_t number_of(std::uint16_t origin) const {
    BROOD_ROLLED
    // NOLINTNEXTLINE(bugprone-too-small-loop-variable): count is at most kMaxFitted
    for (std::uint8_t k = 0; k < count; ++k) {
      if (origins[k] == origin) return k;
    }
    return kMaxFitted;
  }

  /// Meanwhile `labels` holds each column's origin.
  BROOD_HD FitStep step_for(const Instruction& now, const FitStep* steps, std::size_t done) {
    // The stack ends with the latest result that goes on waiting.
    BROOD_ROLLED
    while (done > 0 && steps[done - 1].instruction.slot >= now.slot) --done;
    const std::uint8_t begin = done == 0 ? 0 : steps[done - 1].end;
    std::uint8_t end = begin;
    const auto place = [&](const Operand& operand) {
      if (operand.source == Source::input) return Chain{};
      const bool constant = operand.source == Source::constant;
      const std::uint8_t from = constant ? end : steps[operand.origin].begin;
      const auto wanted =
          static_cast<std::uint32_t>(constant ? 1 : steps[operand.origin].end - from);
      const Chain chain{from, end, static_cast<std::uint8_t>(std::min(wanted, kMaxFitted - end)),
                        0};
      BROOD_ROLLED
      for (std::uint32_t k = 0; k < chain.count && (constant || from != end); ++k)
        labels[end + k] = constant ? operand.origin : labels[from + k];
      end += chain.count;
      return chain;
    };
    if (!is_binary(now.function)) {
      const Chain only = place(now.left());
      return {now, {only, Chain{}}, begin, end};
    }
    // Operands that are used up keep their places. An ADF's argument lies lower, and is copied.
    const auto rank = [&](const Operand& operand) {
      return operand.source == Source::result && operand.bits >= now.slot ? operand.bits : ~0U;
    };
    const bool right_first = rank(now.right()) < rank(now.left());
    const Chain first = place(right_first ? now.right() : now.left());
    const Chain second = place(right_first ? now.left() : now.right());
    return {now, {right_first ? second : first, right_first ? first : second}, begin, end};
  }
};

}  // namespace brood::detail::real
