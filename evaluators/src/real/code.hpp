// Programs as the interpreters and the fitter run them: straight-line code, with ADFs inlined, in
// which leaves are operands and cost no instruction.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include <brood/buffer.hpp>
#include <brood/internal/real_functions.hpp>
#include <brood/programs.hpp>

namespace brood::detail::real {

enum class Source : std::uint8_t { input, constant, result };

struct Operand {
  Source source;
  /// The column, the constant's bits, or the result's slot.
  std::uint32_t bits;
  /// The constant's place among the genome's values, or the instruction that gave the result.
  std::uint16_t origin;
};

/// A GPU reads it in one load.
struct alignas(16) Instruction {
  // Bits of `flags`, above the two operands' sources.
  /// The first operand is the previous instruction's result.
  static constexpr std::uint8_t kChained = 1U << 4U;
  /// The operands have changed places, to chain them.
  static constexpr std::uint8_t kSwapped = 1U << 5U;
  /// Some instruction reads the result from its slot.
  static constexpr std::uint8_t kKept = 1U << 6U;
  /// The result depends on a constant.
  static constexpr std::uint8_t kTuned = 1U << 7U;

  Function function;
  std::uint8_t flags;
  std::uint16_t slot;
  std::array<std::uint32_t, 2> bits;
  std::array<std::uint16_t, 2> origins;

  [[nodiscard]] BROOD_HD bool is(std::uint8_t flag) const { return (flags & flag) != 0; }
  template <unsigned kPlace>
  [[nodiscard]] BROOD_HD Operand operand() const {
    return {static_cast<Source>(flags >> 2 * kPlace & 3U), bits[kPlace], origins[kPlace]};
  }
  /// In the function's own order. With one operand, both are that.
  [[nodiscard]] BROOD_HD Operand left() const { return is(kSwapped) ? operand<1>() : operand<0>(); }
  [[nodiscard]] BROOD_HD Operand right() const {
    return is(kSwapped) ? operand<0>() : operand<1>();
  }
};

struct Summary {
  /// The last one gives the program's value.
  std::uint32_t instructions;
  /// The nodes that it executes on a row.
  std::uint32_t nodes;
  /// The operands that are constants, and the slots in use.
  std::uint16_t constants;
  std::uint16_t slots;
};

/// The code of a batch.
struct Code {
  Rows<Instruction> rooms;
  std::span<Summary> summaries;

  BROOD_HD std::span<const Instruction> operator[](std::size_t program) const {
    return rooms[program].first(summaries[program].instructions);
  }
};

/// The most nodes that a program of `space` executes.
inline std::uint32_t most_nodes(const Programs& space) {
  return space.adfs == 0 ? std::min(space.max_size, space.max_cost) : space.max_cost;
}

/// Slots are used as a stack. A tree holds at most one for each level, and a call one for each
/// argument.
inline std::uint32_t most_slots(const Programs& space) {
  const std::uint32_t waiting = space.adfs == 0 ? 1 : std::max(space.adf_arguments, 2U) - 1;
  return std::min(most_nodes(space),
                  (space.adfs + 1) * (space.max_depth * waiting + space.adf_arguments + 1));
}

/// Reads a tree backwards, which meets operands before their function.
class Translator {
 public:
  /// `room` has two more places than the program has nodes. The code grows from its start, and the
  /// operands that wait grow from its end. A node adds at most one of either.
  BROOD_HD Translator(const Programs& space, std::span<const Node> genome,
                      std::span<Instruction> room)
      : space_(&space),
        genome_(genome),
        code_(room.data()),
        top_(reinterpret_cast<Waiting*>(room.data() + room.size()) - 1) {
    *top_ = {};
  }

  BROOD_HD Summary translate() {
    std::array<Frame, Programs::kMaxAdfs> callers;
    std::uint32_t depth = 0;
    for (Frame frame = enter(space_->adfs);;) {
      if (frame.next == frame.first) {
        if (depth == 0) break;
        // A call's arguments have stayed on the stack beneath its result.
        emit(Function::move, *top_, *top_, 1 + space_->adf_arguments);
        frame = callers[--depth];
      } else if (const Node node = genome_[--frame.next]; node.is_call()) {
        callers[depth++] = frame;
        frame = enter(node.index());
      } else if (node.arity() > 0) {
        emit(static_cast<Function>(node.index()), *top_, top_[node.arity() - 1], node.arity());
      } else {
        const Waiting leaf{leaf_of(node, frame), top_->free_slot};
        *--top_ = leaf;
      }
    }
    if (summary_.instructions == 0) emit(Function::move, *top_, *top_, 1);
    return summary_;
  }

 private:
  struct [[gnu::may_alias]] alignas(16) Waiting {
    Operand operand;
    /// The first slot that neither this operand nor any beneath it uses.
    std::uint16_t free_slot;
  };
  static_assert(sizeof(Waiting) == sizeof(Instruction));

  /// A branch that is being read, by places in the genome.
  struct Frame {
    std::uint32_t first;
    std::uint32_t next;
    const Waiting* arguments;
  };

  BROOD_HD Frame enter(std::uint32_t branch) {
    const std::span<const Node> tree = space_->tree(genome_, branch);
    const auto first = static_cast<std::uint32_t>(tree.data() - genome_.data());
    const auto size = static_cast<std::uint32_t>(tree.size());
    summary_.nodes += size;
    return {first, first + size, top_};
  }

  [[nodiscard]] BROOD_HD Operand leaf_of(Node node, const Frame& frame) const {
    if (node.is_constant()) {
      return {Source::constant,
              bit_cast<std::uint32_t>(space_->values(genome_, genome_)[frame.next].number),
              static_cast<std::uint16_t>(frame.next)};
    }
    return node.is_evolved() ? frame.arguments[node.index()].operand
                             : Operand{Source::input, node.index(), 0};
  }

  [[nodiscard]] BROOD_HD bool is_latest(const Operand& operand) const {
    return operand.source == Source::result && operand.origin + 1U == summary_.instructions;
  }
  [[nodiscard]] BROOD_HD bool is_tuned(const Operand& operand) const {
    return operand.source == Source::constant ||
           (operand.source == Source::result && code_[operand.origin].is(Instruction::kTuned));
  }
  BROOD_HD void keep(const Operand& operand) const {
    if (operand.source == Source::result) code_[operand.origin].flags |= Instruction::kKept;
  }

  /// Replaces the topmost `taken` operands with the function's result.
  BROOD_HD void emit(Function function, const Waiting& left, const Waiting& right,
                     std::uint32_t taken) {
    const bool swapped = !is_latest(left.operand) && is_latest(right.operand);
    const Operand first = swapped ? right.operand : left.operand;
    const Operand second = swapped ? left.operand : right.operand;
    if (!is_latest(first)) keep(first);
    if (is_binary(function)) keep(second);
    const auto flags = static_cast<std::uint8_t>(
        static_cast<unsigned>(first.source) | static_cast<unsigned>(second.source) << 2U |
        (is_latest(first) ? Instruction::kChained : 0U) | (swapped ? Instruction::kSwapped : 0U) |
        (is_tuned(first) || is_tuned(second) ? Instruction::kTuned : 0U));

    top_ += taken - 1;
    const std::uint16_t slot = top_[1].free_slot;
    const auto index = static_cast<std::uint16_t>(summary_.instructions++);
    if (first.source == Source::constant) ++summary_.constants;
    if (second.source == Source::constant && is_binary(function)) ++summary_.constants;
    summary_.slots = std::max(summary_.slots, static_cast<std::uint16_t>(slot + 1));
    code_[index] = {
        function, flags, slot, {first.bits, second.bits}, {first.origin, second.origin}};
    *top_ = {{Source::result, slot, index}, static_cast<std::uint16_t>(slot + 1)};
  }

  const Programs* space_;
  std::span<const Node> genome_;
  Instruction* code_;
  Waiting* top_;
  Summary summary_{};
};

}  // namespace brood::detail::real
