// Programs as genomes: flat trees in prefix order, with Koza's automatically defined functions.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include <brood/portable.hpp>
#include <brood/team.hpp>

namespace brood {

/// One node of a tree. It carries its arity, so a tree's shape can be read without a table.
class Node {
 public:
  constexpr Node() = default;

  /// An input of the program.
  BROOD_HD static constexpr Node input(std::uint32_t index) { return {0, false, index}; }
  /// An argument of the ADF that this node is in.
  BROOD_HD static constexpr Node argument(std::uint32_t index) { return {0, true, index}; }
  /// A number, which Programs::values() holds.
  BROOD_HD static constexpr Node constant() { return {0, true, kEvolved - 1}; }
  /// A built-in function. The evaluator gives `index` its meaning.
  BROOD_HD static constexpr Node function(std::uint32_t index, std::uint32_t arity) {
    return {arity, false, index};
  }
  /// A call of an ADF.
  BROOD_HD static constexpr Node call(std::uint32_t adf, std::uint32_t arity) {
    return {arity, true, adf};
  }

  [[nodiscard]] BROOD_HD constexpr std::uint32_t arity() const { return bits_ >> kArityShift; }
  [[nodiscard]] BROOD_HD constexpr std::uint32_t index() const { return bits_ & (kEvolved - 1); }
  /// True for an argument, a constant or a call: the program itself says what those mean.
  [[nodiscard]] BROOD_HD constexpr bool is_evolved() const { return (bits_ & kEvolved) != 0; }
  [[nodiscard]] BROOD_HD constexpr bool is_call() const { return is_evolved() && arity() > 0; }
  [[nodiscard]] BROOD_HD constexpr bool is_constant() const { return bits_ == constant().bits_; }

  constexpr bool operator==(const Node&) const = default;

 private:
  friend struct Programs;
  static constexpr std::uint32_t kArityShift = 13;
  static constexpr std::uint32_t kEvolved = 1U << 12U;

  BROOD_HD constexpr Node(std::uint32_t arity, bool evolved, std::uint32_t index)
      : bits_(static_cast<std::uint16_t>(arity << kArityShift | (evolved ? kEvolved : 0) | index)) {
  }

  std::uint16_t bits_ = 0;
};

/// A float that takes the place of two nodes in a genome.
struct [[gnu::may_alias]] NodeValue {
  float number;
};

/// The space of programs. A program has a branch for each ADF and then one for each output. An ADF
/// may call those before it; an output may call any.
///
/// In a genome each branch has a fixed place: its length, its nodes, then zeros up to its limit.
/// Equal programs therefore have equal bytes. With constants, a value for each place follows.
struct Programs {
  using Gene = Node;
  static constexpr std::string_view kName = "programs";

  static constexpr std::uint32_t kMaxInputs = 4096;
  static constexpr std::uint32_t kMaxOutputs = 1024;
  static constexpr std::uint32_t kMaxFunctions = 32;
  static constexpr std::uint32_t kMaxAdfs = 16;
  static constexpr std::uint32_t kMaxArguments = 6;
  static constexpr std::uint32_t kMaxNodes = 65535;
  static constexpr std::uint32_t kMaxDepth = 64;

  std::uint32_t inputs = 1;
  std::uint32_t outputs = 1;
  /// The built-in functions that programs may use: the first `function_count` of `functions`.
  std::array<Node, kMaxFunctions> functions{};
  std::uint32_t function_count = 0;
  std::uint32_t adfs = 0;
  std::uint32_t adf_arguments = 2;
  /// The most nodes in an output's tree, and in an ADF's.
  std::uint32_t max_size = 255;
  std::uint32_t max_adf_size = 63;
  /// The most edges from a root to a leaf, in any branch.
  std::uint32_t max_depth = 17;
  /// The most nodes that computing one branch may execute, counting an ADF's at each call.
  std::uint32_t max_cost = 1U << 20U;
  /// The chance that a random leaf is a constant. With 0, programs have none.
  float constant_share = 0;

  [[nodiscard]] BROOD_HD constexpr bool has_constants() const { return constant_share > 0; }
  /// Whether it is one of `functions`.
  [[nodiscard]] bool has(Node function) const;
  [[nodiscard]] BROOD_HD constexpr std::uint32_t branches() const { return adfs + outputs; }
  [[nodiscard]] BROOD_HD constexpr std::uint32_t size_limit(std::uint32_t branch) const {
    return branch < adfs ? max_adf_size : max_size;
  }
  /// The places of all branches.
  [[nodiscard]] BROOD_HD constexpr std::size_t node_genes() const { return start(branches()); }
  [[nodiscard]] BROOD_HD constexpr std::size_t genes() const {
    return node_genes() * (has_constants() ? 3 : 1);
  }

  /// The nodes of one branch. `N` is Node or const Node.
  template <class N>
  [[nodiscard, gnu::always_inline]] BROOD_HD constexpr std::span<N> tree(
      std::span<N> genome, std::uint32_t branch) const {
    return {genome.data() + start(branch) + 1, genome[start(branch)].bits_};
  }

  /// The value of each node of `part`, which lies in `genome`. It is 0 but for constants. Empty in
  /// a space without them.
  template <class N>
  [[nodiscard]] BROOD_HD auto values(std::span<N> genome, std::span<const Node> part) const {
    using Value = std::conditional_t<std::is_const_v<N>, const NodeValue, NodeValue>;
    if (!has_constants()) return std::span<Value>();
    auto* all = reinterpret_cast<Value*>(genome.data() + node_genes());
    return std::span(all + (part.data() - genome.data()), part.size());
  }

  /// Sets a branch's length, zeroing what falls off its end, and returns its nodes.
  BROOD_HD std::span<Node> resize(Team team, std::span<Node> genome, std::uint32_t branch,
                                  std::size_t length) const {
    const std::span<Node> old = tree(genome, branch);
    const std::size_t dropped = old.size() > length ? old.size() - length : 0;
    team.for_each(dropped, [&](std::size_t i) {
      old[length + i] = Node{};
      if (has_constants()) values(genome, old)[length + i] = {};
    });
    if (team.rank() == 0) genome[start(branch)].bits_ = static_cast<std::uint16_t>(length);
    team.sync();
    return {old.data(), length};
  }

  /// Overwrites one genome with another, touching only the nodes in use.
  BROOD_HD void copy(Team team, std::span<Node> to, std::span<const Node> from) const {
    for (std::uint32_t branch = 0; branch < branches(); ++branch) {
      // The zeros behind `from`'s nodes clear the rest of a longer tree.
      const std::size_t places = room(
          static_cast<std::uint32_t>(std::max(tree(from, branch).size(), tree(to, branch).size())));
      team.copy(&to[start(branch)], &from[start(branch)], places);
      if (const std::size_t at = node_genes() + 2 * start(branch); has_constants())
        team.copy(&to[at], &from[at], 2 * places);
    }
  }

  /// The number of nodes in all branches.
  [[nodiscard]] BROOD_HD constexpr std::uint32_t size(std::span<const Node> genome) const {
    std::size_t nodes = 0;
    for (std::uint32_t branch = 0; branch < branches(); ++branch) {
      nodes += tree(genome, branch).size();
    }
    return static_cast<std::uint32_t>(nodes);
  }

  /// The genome with these branches, ADFs first. Throws InputError unless it passes check().
  [[nodiscard]] std::vector<Node> genome(const std::vector<std::vector<Node>>& trees) const;

  /// Throws InputError unless the fields above are within their limits.
  void check() const;
  /// Throws InputError unless `genome` is a well-formed program of this space.
  void check(std::span<const Node> genome) const;

 private:
  /// A branch takes a multiple of 16 bytes, which a GPU can copy at full speed.
  BROOD_HD static constexpr std::uint32_t room(std::uint32_t limit) { return (limit | 7U) + 1; }
  /// Within the limits above, 32 bits are enough, and save a GPU half of the work.
  [[nodiscard]] BROOD_HD constexpr std::size_t start(std::uint32_t branch) const {
    const std::uint32_t earlier_adfs = std::min(branch, adfs);
    const std::uint32_t genes =
        earlier_adfs * room(max_adf_size) + (branch - earlier_adfs) * room(max_size);
    return genes;
  }
};

/// One past the last node of the subtree whose root is at `root`.
BROOD_HD constexpr std::uint32_t subtree_end(std::span<const Node> tree, std::uint32_t root) {
  for (std::uint32_t open = 1; open > 0; ++root) open += tree[root].arity() - 1;
  return root;
}

/// The most edges from the root of `tree` to a leaf. It must not exceed Programs::kMaxDepth.
BROOD_HD constexpr std::uint32_t tree_depth(std::span<const Node> tree) {
  // Read backwards, each node finds its children's depths on top of the stack.
  std::array<std::uint8_t, Programs::kMaxDepth * Programs::kMaxArguments> depths;
  std::size_t top = 0;
  for (std::size_t i = tree.size(); i-- > 0;) {
    std::uint8_t depth = 0;
    for (std::uint32_t child = tree[i].arity(); child > 0; --child) {
      depth = std::max(depth, static_cast<std::uint8_t>(depths[--top] + 1));
    }
    depths[top++] = depth;
  }
  return top == 0 ? 0 : depths[0];
}

}  // namespace brood
