#include "support/programs.hpp"

#include <algorithm>
#include <array>

namespace brood::test {
namespace {

using Operands = std::array<bool, Programs::kMaxArguments>;

bool compute(Node gate, const Operands& x) {
  if (gate == gates::kAnd) return x[0] && x[1];
  if (gate == gates::kOr) return x[0] || x[1];
  if (gate == gates::kNand) return !(x[0] && x[1]);
  if (gate == gates::kNor) return !(x[0] || x[1]);
  if (gate == gates::kXor) return x[0] != x[1];
  if (gate == gates::kNot) return !x[0];
  return x[0] ? x[1] : x[2];
}

struct Interpreter {
  const Programs& space;
  std::span<const Node> genome;
  const Bools& inputs;

  [[nodiscard]] bool branch(std::uint32_t index, const Operands& arguments) const {
    const Node* next = space.tree(genome, index).data();
    return subtree(next, arguments);
  }

  bool subtree(const Node*& next, const Operands& arguments) const {
    const Node node = *next++;
    if (node.arity() == 0)
      return node.is_evolved() ? arguments[node.index()] : inputs[node.index()];
    Operands operands{};
    for (std::uint32_t k = 0; k < node.arity(); ++k) operands[k] = subtree(next, arguments);
    return node.is_call() ? branch(node.index(), operands) : compute(node, operands);
  }
};

struct Gardener {
  const Programs& space;
  std::uint32_t branch;
  Rng& rng;
  Tree tree{};

  Node leaf() {
    return branch < space.adfs ? Node::argument(rng.below(space.adf_arguments))
                               : Node::input(rng.below(space.inputs));
  }

  Node function() {
    const std::uint32_t callable = std::min(branch, space.adfs);
    if (callable > 0 && rng.chance(0.3))
      return Node::call(rng.below(callable), space.adf_arguments);
    return space.functions.at(rng.below(space.function_count));
  }

  /// Adds a subtree of at most `size` nodes.
  void grow(std::uint32_t size, std::uint32_t depth) {
    const Node root = function();
    if (size <= root.arity() || depth == space.max_depth) return tree.push_back(leaf());
    tree.push_back(root);
    std::uint32_t spare = size - 1 - root.arity();
    for (std::uint32_t left = root.arity(); left > 0; --left) {
      const std::uint32_t share = left == 1 ? spare : rng.below(spare + 1);
      spare -= share;
      grow(1 + share, depth + 1);
    }
  }
};

std::uint32_t depth_from(const Node*& next) {
  std::uint32_t depth = 0;
  for (std::uint32_t k = next++->arity(); k > 0; --k) depth = std::max(depth, 1 + depth_from(next));
  return depth;
}

}  // namespace

Tree join(Node function, const std::vector<Tree>& operands) {
  Tree tree{function};
  for (const Tree& operand : operands) tree.insert(tree.end(), operand.begin(), operand.end());
  return tree;
}

Genome assemble(const Programs& space, const std::vector<Tree>& branches) {
  Genome genome(space.genes());
  for (std::uint32_t branch = 0; branch < space.branches(); ++branch) {
    const Tree& tree = branches.at(branch);
    if (tree.size() > space.size_limit(branch)) throw Error("a test's tree is too large");
    std::ranges::copy(tree, space.resize({}, genome, branch, tree.size()).begin());
  }
  space.check(genome);
  return genome;
}

Genome random_program(const Programs& space, Rng& rng) {
  std::vector<Tree> branches;
  for (std::uint32_t branch = 0; branch < space.branches(); ++branch) {
    Gardener gardener{space, branch, rng};
    gardener.grow(1 + rng.below(space.size_limit(branch)), 0);
    branches.push_back(gardener.tree);
  }
  return assemble(space, branches);
}

Programs full_space(std::uint32_t inputs, std::uint32_t outputs) {
  Programs space = boolean_programs(inputs, outputs, gates::names());
  space.max_size = 63;
  space.max_adf_size = 15;
  space.max_depth = Programs::kMaxDepth;
  return space;
}

Bools run_program(const Programs& space, std::span<const Node> genome, const Bools& inputs) {
  Bools outputs;
  for (std::uint32_t branch = space.adfs; branch < space.branches(); ++branch) {
    outputs.push_back(Interpreter{space, genome, inputs}.branch(branch, {}));
  }
  return outputs;
}

std::uint64_t cost_of(const Programs& space, std::span<const Node> genome, std::uint32_t branch) {
  std::uint64_t cost = 0;
  for (const Node node : space.tree(genome, branch)) {
    cost += 1 + (node.is_call() ? cost_of(space, genome, node.index()) : 0);
  }
  return cost;
}

std::uint32_t depth_of(std::span<const Node> tree) {
  const Node* next = tree.data();
  return depth_from(next);
}

Bools bits_of(std::uint64_t number, std::uint32_t count) {
  Bools bits(count);
  for (std::uint32_t i = 0; i < count; ++i) bits[i] = (number >> i & 1U) != 0;
  return bits;
}

Bools random_bits(Rng& rng, std::uint32_t count) {
  Bools bits(count);
  for (std::uint32_t i = 0; i < count; ++i) bits[i] = rng.chance(0.5);
  return bits;
}

}  // namespace brood::test
