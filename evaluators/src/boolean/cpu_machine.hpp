// Runs a program on one tile of cases, straight from its genome.
//
// A tree is read backwards, which meets operands before their function. The latest value stays in
// registers, and the others wait on a stack of pointers, so a leaf or an argument is never copied.
// Branching on each node pays, since a population's trees are alike enough to be predicted.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/evaluators/boolean.hpp>

namespace brood::detail {

/// The most operands that a program of `space` has waiting, through all its calls.
inline std::size_t most_operands(const Programs& space) {
  return (std::size_t{space.adfs} + 1) * (space.max_depth * (Programs::kMaxArguments - 1) + 1);
}

/// One value on each case of a tile, in `kVectors` registers of `kBytes`.
template <std::size_t kBytes, std::size_t kVectors>
struct CpuRow {
  using Vector [[gnu::vector_size(kBytes), gnu::may_alias]] = std::uint64_t;
  Vector vectors[kVectors];

  template <class Body>
  static void for_each(Body body) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kVectors; ++i) body(i);
  }
};

template <class Row>
class CpuMachine {
 public:
  /// `rows` has the inputs, and then most_operands() more. `stack` has as many as those.
  CpuMachine(const Programs& space, Row* rows, const void** stack)
      : space_(&space), inputs_(rows), spare_(rows + space.inputs), stack_(stack) {}

  /// Writes the value of one branch to `result`, and returns the nodes that it executed.
  std::uint64_t run(std::span<const Node> genome, std::uint32_t branch, Row& result) {
    std::array<Frame, Programs::kMaxAdfs> callers;
    std::size_t calls = 0;
    std::uint64_t executed = enter(space_->tree(genome, branch));
    while (true) {
      if (frame_.next == frame_.root) [[unlikely]] {
        if (calls == 0) break;
        height_ -= space_->adf_arguments;
        frame_ = callers[--calls];
        continue;
      }
      Node node = read();
      if (is_leaf(node)) {
        if (is_gate(peek())) {  // Gates commute, so the latest value may stay where it is.
          apply_gate(read(), row_of(node));
          continue;
        }
        push_latest();
        load_leaves(node);
        node = read();
      }
      if (is_gate(node)) [[likely]] {
        apply_gate(node, pop());
      } else if (node.is_call()) {
        push_latest();
        callers[calls++] = frame_;
        executed += enter(space_->tree(genome, node.index()));
      } else if (node == gates::kXor) {
        const Row& other = pop();
        Row::for_each([&](std::size_t i) { latest_.vectors[i] ^= other.vectors[i]; });
      } else if (node == gates::kNot) {
        inverted_ = ~inverted_;
      } else {
        apply_if();
      }
    }
    store_latest(result);
    return executed;
  }

 private:
  using Vector = typename Row::Vector;

  struct Frame {
    const Node* root;
    /// One past the node that is read next.
    const Node* next;
    /// The arguments lie below this height of the stack, the first on top.
    std::size_t base;
  };

  /// And, or, nand and nor are each ((a ^ before) & (b ^ before)) ^ after.
  struct Flips {
    Vector before;
    Vector after;
  };
  static constexpr Vector kNone{};
  static constexpr Vector kAll = ~kNone;
  static constexpr std::array<Flips, 4> kFlips{
      {{kNone, kNone}, {kAll, kAll}, {kNone, kAll}, {kAll, kNone}}};

  /// A node's code less that of `first`. One comparison of it tests the node's kind, and it is the
  /// index.
  static std::size_t offset(Node node, Node first) {
    return std::size_t{bit_cast<std::uint16_t>(node)} - bit_cast<std::uint16_t>(first);
  }
  static bool is_gate(Node node) { return offset(node, gates::kAnd) < kFlips.size(); }
  static bool is_leaf(Node node) { return node.arity() == 0; }
  [[nodiscard]] Node peek() const { return frame_.next[-1]; }
  Node read() { return *--frame_.next; }

  [[nodiscard]] const Row& at(std::size_t height) const {
    return *static_cast<const Row*>(stack_[height]);
  }
  const Row& pop() { return at(--height_); }
  [[nodiscard]] const Row& row_of(Node leaf) const {
    if (leaf.is_evolved()) [[unlikely]]
      return at(frame_.base - 1 - leaf.index());
    return inputs_[offset(leaf, Node::input(0))];
  }

  std::size_t enter(std::span<const Node> tree) {
    frame_ = {tree.data(), tree.data() + tree.size(), height_};
    load_leaves(read());
    return tree.size();
  }

  /// Pushes `leaf` and the leaves next to it. The last one read becomes the top of the stack.
  void load_leaves(Node leaf) {
    for (; frame_.next != frame_.root && is_leaf(peek()); leaf = read())
      stack_[height_++] = &row_of(leaf);
    const Row& row = row_of(leaf);
    Row::for_each([&](std::size_t i) { latest_.vectors[i] = row.vectors[i]; });
    inverted_ = kNone;
  }

  void store_latest(Row& row) const {
    Row::for_each([&](std::size_t i) { row.vectors[i] = latest_.vectors[i] ^ inverted_; });
  }
  void push_latest() {
    store_latest(spare_[height_]);
    stack_[height_] = &spare_[height_];
    ++height_;
  }

  void apply_gate(Node gate, const Row& other) {
    const Flips& flips = kFlips[offset(gate, gates::kAnd)];
    const Vector own = flips.before ^ inverted_;
    Row::for_each([&](std::size_t i) {
      latest_.vectors[i] = (latest_.vectors[i] ^ own) & (other.vectors[i] ^ flips.before);
    });
    inverted_ = flips.after;
  }

  void apply_if() {
    const Row& then = pop();
    const Row& otherwise = pop();
    Row::for_each([&](std::size_t i) {
      const auto differs = then.vectors[i] ^ otherwise.vectors[i];
      latest_.vectors[i] = ((latest_.vectors[i] ^ inverted_) & differs) ^ otherwise.vectors[i];
    });
    inverted_ = kNone;
  }

  const Programs* space_;
  const Row* inputs_;
  /// A row for each height of the stack, for values that are spilled from registers.
  Row* spare_;
  const void** stack_;
  std::size_t height_ = 0;
  Frame frame_{};
  /// The latest value is `latest_ ^ inverted_`, so that inverting it costs the next gate nothing.
  Row latest_{};
  Vector inverted_{};
};

}  // namespace brood::detail
