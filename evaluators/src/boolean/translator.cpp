// A tree is read backwards, which meets operands before their function. Temporaries are used as a
// stack, so the highest in use is always the latest result. Leaves and gates come in no pattern,
// so a mask picks between them, where a branch would be mispredicted.
#include "translator.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace brood::detail {
namespace {

/// What a call must know of an ADF. Its arguments' rows come first, then its result's.
struct AdfCode {
  std::uint32_t entry;
  std::uint32_t first_row;
  std::uint32_t cost;
};

/// Translates one branch.
class BranchTranslator {
 public:
  BranchTranslator(Instruction* code, std::uint16_t* operands, const AdfCode* adfs,
                   std::uint32_t first_row, std::uint32_t arguments)
      : code_(code),
        top_(operands),
        adfs_(adfs),
        first_row_(first_row),
        first_temporary_(first_row + arguments),
        free_(first_temporary_),
        end_row_(first_temporary_ + 1) {
    *top_ = 0;
  }

  /// Ends with `last`, which takes the branch's result and `b`. Returns the end of the code.
  Instruction* translate(std::span<const Node> tree, Opcode last, std::uint32_t b) {
    cost_ = static_cast<std::uint32_t>(tree.size());
    for (const Node node : tree | std::views::reverse) {
      top_[1] = static_cast<std::uint16_t>(latest_);
      if (is_other(node)) [[unlikely]] {
        add_other(node);
      } else {
        add_leaf_or_gate(node);
      }
      end_row_ = std::max(end_row_, free_);
    }
    if (latest_ != first_temporary_) emit(kOpMove, latest_, 0, first_temporary_);
    emit(last, first_temporary_, b, 0);
    return code_;
  }

  /// The nodes that the branch executes, and the first row that it leaves unused.
  [[nodiscard]] std::uint32_t cost() const { return cost_; }
  [[nodiscard]] std::uint32_t end_row() const { return end_row_; }

 private:
  void emit(Opcode opcode, std::uint32_t a, std::uint32_t b, std::uint32_t to) {
    write_instruction(*code_++, opcode, a, b, to);
  }

  /// Whether a node is neither a leaf nor a gate of two operands, in a single test.
  static bool is_other(Node node) {
    constexpr std::uint32_t kUsualKinds = 0b10011;
    return (kUsualKinds >> (node.arity() * 2 + (node.is_evolved() ? 1 : 0)) & 1U) == 0;
  }
  [[nodiscard]] std::uint32_t temporaries_in(std::uint32_t row) const {
    return row >= first_temporary_ ? 1 : 0;
  }

  void add_leaf_or_gate(Node node) {
    const std::uint32_t is_gate = node.arity() / 2;
    const std::uint32_t to = free_ - temporaries_in(latest_) - temporaries_in(*top_);
    write_instruction(*code_, node.index(), latest_, *top_, to);
    code_ += is_gate;
    top_ += 1 - 2 * std::ptrdiff_t{is_gate};

    const std::uint32_t leaf = node.index() + (node.is_evolved() ? first_row_ : 0);
    const std::uint32_t mask = 0U - is_gate;
    latest_ = leaf ^ ((leaf ^ to) & mask);
    free_ ^= (free_ ^ (to + 1)) & mask;
  }

  /// A call, `not` or `if`.
  void add_other(Node node) {
    const std::uint32_t arity = node.arity();
    const auto operand = [this](std::uint32_t k) -> std::uint32_t { return *(top_ + 1 - k); };
    std::uint32_t to = free_;
    for (std::uint32_t k = 0; k < arity; ++k) to -= temporaries_in(operand(k));

    if (node.is_call()) {
      const AdfCode adf = adfs_[node.index()];
      for (std::uint32_t k = 0; k < arity; ++k) emit(kOpMove, operand(k), 0, adf.first_row + k);
      write_call(*code_++, adf.entry);
      emit(kOpMove, adf.first_row + arity, 0, to);
      cost_ += adf.cost;
    } else if (arity == 1) {
      emit(kOpNand, operand(0), operand(0), to);
    } else {  // if a then b else c = ((b xor c) and a) xor c
      emit(kOpXor, operand(1), operand(2), free_);
      emit(kOpAnd, free_, operand(0), free_);
      emit(kOpXor, free_, operand(2), to);
      end_row_ = std::max(end_row_, free_ + 1);
    }
    top_ -= arity - 1;
    latest_ = to;
    free_ = to + 1;
  }

  Instruction* code_;
  /// The rows of the operands that await their function. The topmost is in `latest_` instead.
  std::uint16_t* top_;
  std::uint32_t latest_ = 0;
  const AdfCode* adfs_;
  std::uint32_t first_row_;
  std::uint32_t first_temporary_;
  /// The first temporary that is not in use.
  std::uint32_t free_;
  std::uint32_t end_row_;
  std::uint32_t cost_ = 0;
};

Translation translate_any(const Programs& space, std::span<const Node> genome, Instruction* code) {
  std::array<AdfCode, Programs::kMostAdfs> adfs;
  std::array<std::uint16_t, std::size_t{Programs::kMostDepth} * Programs::kMostArguments> operands;
  Translation translation{code + (space.adfs > 0 ? 1 : 0), 0};
  std::uint32_t first_row = space.inputs;
  for (std::uint32_t branch = 0; branch < space.branches(); ++branch) {
    const bool is_adf = branch < space.adfs;
    const auto entry = static_cast<std::uint32_t>(translation.end - code);
    if (branch > 0 && branch == space.adfs) write_call(*code, entry);
    BranchTranslator translator(translation.end, operands.data(), adfs.data(), first_row,
                                is_adf ? space.adf_arguments : 0);
    translation.end =
        translator.translate(space.tree(genome, branch), is_adf ? kOpReturn : kOpOutput,
                             is_adf ? 0 : branch - space.adfs);
    if (is_adf) {
      adfs[branch] = {entry, first_row, translator.cost()};
      first_row = translator.end_row();
    } else {
      translation.executed += translator.cost();
    }
  }
  write_instruction(*translation.end++, kOpEnd, 0, 0, 0);
  return translation;
}

/// For programs whose functions are all gates of two operands. A result takes the temporary of its
/// height on the stack, which needs no bookkeeping.
Translation translate_gates(const Programs& space, std::span<const Node> genome,
                            Instruction* code) {
  // By height, from 1 on, the rows that await their gate. The topmost is in `latest` instead.
  std::array<std::uint32_t, Programs::kMostDepth + 3> rows;
  rows[0] = rows[1] = 0;
  std::uint64_t executed = 0;
  const std::size_t before_temporaries = space.inputs - 1;
  for (std::uint32_t output = 0; output < space.outputs; ++output) {
    const std::span<const Node> tree = space.tree(genome, output);
    std::size_t height = 0;
    std::size_t latest = 0;
    for (const Node node : tree | std::views::reverse) {
      const std::size_t arity = node.arity();
      const std::size_t other = rows[height];
      rows[height + 1] = static_cast<std::uint32_t>(latest);
      height += 1 - arity;
      const std::size_t to = before_temporaries + height;
      write_instruction(*code, node.index(), latest, other, to);
      code += arity / 2;
      latest = node.index() ^ ((node.index() ^ to) & (0 - arity / 2));
    }
    write_instruction(*code++, kOpOutput, latest, output, 0);
    executed += tree.size();
  }
  write_instruction(*code++, kOpEnd, 0, 0, 0);
  return {code, executed};
}

}  // namespace

Translator translator_for(const Programs& space) {
  const std::span functions = std::span(space.functions).first(space.function_count);
  const auto is_gate = [](Node node) { return node.arity() == 2; };
  return space.adfs == 0 && std::ranges::all_of(functions, is_gate) ? translate_gates
                                                                    : translate_any;
}

}  // namespace brood::detail
