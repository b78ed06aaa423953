// What both interpreters run: three-address code over rows of bits.
//
// Rows are numbered through the inputs, then each ADF's arguments and temporaries, then the
// outputs' temporaries. No ADF can call itself, so every row has a fixed place and a call needs no
// frame. Leaves cost no instruction: they are operands.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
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
  /// Row `a` is the latest result and is not needed again, so it never has to reach memory.
  bool chained;

  [[nodiscard]] BROOD_HD std::uint32_t callee() const { return a | std::uint32_t{b} << 16U; }
};

/// A program's code starts with a jump over its ADFs, written as a call that never returns.
inline constexpr std::uint32_t kMostNestedCalls = Programs::kMostAdfs + 1;

/// The most instructions and rows that a program of a space can need.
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

/// Translates one program. A tree is read backwards, which meets operands before their function.
class Translator {
 public:
  BROOD_HD Translator(const Programs& space, Instruction* code)
      : space_(&space), code_(code), first_row_(space.inputs) {}

  /// Returns the nodes that the program executes on one case.
  BROOD_HD std::uint64_t translate(std::span<const Node> genome) {
    std::uint64_t executed = 0;
    if (space_->adfs > 0) ++length_;
    for (std::uint32_t adf = 0; adf < space_->adfs; ++adf) {
      const std::uint32_t entry = length_;
      const Branch body = translate_tree(space_->tree(genome, adf), space_->adf_arguments);
      emit(kOpReturn, body.result);
      adfs_[adf] = {entry, first_row_, body.cost};
      first_row_ = body.end_row;
    }
    if (space_->adfs > 0) code_[0] = call_of(length_);
    for (std::uint32_t output = 0; output < space_->outputs; ++output) {
      const Branch body = translate_tree(space_->tree(genome, space_->adfs + output), 0);
      emit(kOpOutput, body.result, output);
      executed += body.cost;
    }
    emit(kOpEnd, 0);
    return executed;
  }

  /// The instructions written.
  [[nodiscard]] BROOD_HD std::uint32_t length() const { return length_; }

 private:
  struct Adf {
    std::uint32_t entry;
    std::uint32_t first_row;
    std::uint32_t cost;
  };
  struct Branch {
    std::uint32_t result;
    std::uint32_t end_row;
    std::uint32_t cost;
  };
  /// The rows of the operands that await their function. One spare entry lies below the first.
  using Operands = std::array<std::uint16_t, Programs::kMostDepth * Programs::kMostArguments + 2>;

  BROOD_HD static Instruction instruction(Opcode opcode, std::uint32_t a, std::uint32_t b,
                                          std::uint32_t to, bool chained) {
    return {static_cast<std::uint16_t>(a), static_cast<std::uint16_t>(b),
            static_cast<std::uint16_t>(to), opcode, chained};
  }
  BROOD_HD static Instruction call_of(std::uint32_t entry) {
    return instruction(kOpCall, entry, entry >> 16U, 0, false);
  }
  BROOD_HD void emit(Opcode opcode, std::uint32_t a, std::uint32_t b = 0, std::uint32_t to = 0,
                     bool chained = true) {
    code_[length_++] = instruction(opcode, a, b, to, chained);
  }

  /// Temporaries are used as a stack, so the highest in use is always the latest result.
  BROOD_HD Branch translate_tree(std::span<const Node> tree, std::uint32_t arguments) {
    const std::uint32_t first_temporary = first_row_ + arguments;
    Branch branch{first_temporary, first_temporary + 1, static_cast<std::uint32_t>(tree.size())};
    std::uint32_t free = first_temporary;
    Operands operands;
    operands[0] = operands[1] = 0;
    std::uint32_t top = 1;
    std::uint32_t length = length_;
    std::uint32_t latest = 0;  // The top operand, which is kept out of `operands`.

    for (std::size_t i = tree.size(); i-- > 0;) {
      const Node node = tree[i];
      const std::uint32_t arity = node.arity();
      if ((arity & ~2U) != 0 || node.is_call()) [[unlikely]] {
        operands[top + 1] = static_cast<std::uint16_t>(latest);
        top -= arity - 1;
        length_ = length;
        latest = translate_other(node, &operands[top + 1], first_temporary, free, branch);
        length = length_;
        free = latest + 1;
      } else {
        // Leaves and gates come in no pattern, so this picks between them without branching.
        const std::uint32_t gate = arity / 2;
        const std::uint32_t mask = 0U - gate;
        const std::uint32_t high = std::max<std::uint32_t>(latest, operands[top]);
        const std::uint32_t low = std::min<std::uint32_t>(latest, operands[top]);
        const std::uint32_t chained = high >= first_temporary ? 1 : 0;
        const std::uint32_t to = free - chained - (low >= first_temporary ? 1 : 0);
        if (!kOnGpu || gate != 0) {
          code_[length] =
              instruction(static_cast<Opcode>(node.index()), high, low, to, chained != 0);
        }
        length += gate;
        operands[top + 1] = static_cast<std::uint16_t>(latest);
        top += 1 - 2 * gate;
        const std::uint32_t leaf = node.index() + (node.is_evolved() ? first_row_ : 0);
        latest = (to & mask) | (leaf & ~mask);
        free = ((to + 1) & mask) | (free & ~mask);
      }
      branch.end_row = std::max(branch.end_row, free);
    }
    length_ = length;
    if (latest != branch.result) emit(kOpMove, latest, 0, branch.result, false);
    return branch;
  }

  /// A call, `not` or `if`, whose operands start at `reversed`. Returns its result's row.
  BROOD_HD std::uint32_t translate_other(Node node, const std::uint16_t* reversed,
                                         std::uint32_t first_temporary, std::uint32_t free,
                                         Branch& branch) {
    const std::uint32_t arity = node.arity();
    const auto operand = [&](std::uint32_t k) { return reversed[arity - 1 - k]; };
    std::uint32_t to = free;
    for (std::uint32_t k = 0; k < arity; ++k) to -= operand(k) >= first_temporary ? 1 : 0;

    if (node.is_call()) {
      const Adf& adf = adfs_[node.index()];
      const auto pass = [&](bool latest) {
        for (std::uint32_t k = 0; k < arity; ++k) {
          if (latest != (to < free && operand(k) == free - 1)) continue;
          emit(kOpMove, operand(k), 0, adf.first_row + k, latest);
        }
      };
      pass(true);
      pass(false);
      code_[length_++] = call_of(adf.entry);
      emit(kOpMove, adf.first_row + arity, 0, to);
      branch.cost += adf.cost;
    } else if (arity == 1) {
      emit(kOpNand, operand(0), operand(0), to, false);
    } else {  // if a then b else c = ((b xor c) and a) xor c
      emit(kOpXor, operand(1), operand(2), free, false);
      emit(kOpAnd, free, operand(0), free);
      emit(kOpXor, free, operand(2), to);
      branch.end_row = std::max(branch.end_row, free + 1);
    }
    return to;
  }

  const Programs* space_;
  Instruction* code_;
  std::uint32_t length_ = 0;
  /// The first row of the branch being translated.
  std::uint32_t first_row_;
  std::array<Adf, Programs::kMostAdfs> adfs_;
};

}  // namespace brood::detail
