// Initialization, crossover and mutation of programs. A change that would pass a limit is not made.
#include <string>

#include <brood/internal/tree_edit.hpp>

#include "catalog.hpp"
#include "tree_growth.hpp"

namespace brood::detail {
namespace trees {

/// The depths that random trees are drawn from.
struct Ramp {
  std::uint32_t min;
  std::uint32_t max;

  void options(Options& options, const std::string& prefix, const std::string& what) {
    options.add(prefix + "-min-depth", min, "the least depth of " + what)
        .range(0, Programs::kMaxDepth);
    options.add(prefix + "-max-depth", max, "the most depth of " + what)
        .range(0, Programs::kMaxDepth);
  }
  void check(const std::string& prefix) const {
    if (min > max) {
      throw InputError("--" + prefix + "-min-depth must not exceed --" + prefix + "-max-depth");
    }
  }
  BROOD_HD std::uint32_t draw(Rng& rng, const Programs& space) const {
    return std::min(min + rng.below(max - min + 1), space.max_depth);
  }
};

struct RampedHalfAndHalf {
  using Space = Programs;
  Ramp ramp{2, 6};

  void options(Options& options) { ramp.options(options, "init", "a first-generation tree"); }
  void setup(const Programs& /*space*/) const { ramp.check("init"); }

  BROOD_HD void initialize(Team team, Rng& rng, const Programs& space,
                           std::span<Node> genome) const {
    AdfCosts costs{};
    for (std::uint32_t branch = 0; branch < space.branches(); ++branch) {
      const std::uint32_t depth = ramp.draw(rng, space);
      const Growth growth{rng.chance(0.5) ? depth : ramp.min, depth, space.size_limit(branch),
                          space.max_cost};
      const std::span room(space.tree(genome, branch).data(), space.size_limit(branch));
      const Grown grown =
          grow_tree(rng, {space, branch}, growth, costs, [&](std::uint32_t place, Primitive drawn) {
            if (team.rank() > 0) return;
            room[place] = drawn.node;
            if (space.has_constants()) space.values(genome, room)[place] = drawn.value;
          });
      space.resize(team, genome, branch, grown.size);
      if (branch < space.adfs) costs[branch] = grown.cost;
    }
  }
};

struct SubtreeCrossover {
  using Space = Programs;
  /// Half of a binary tree's nodes are functions, so 0.8 gives Koza's 90%.
  double function_bias = 0.8;
  std::uint32_t attempts = 4;

  void options(Options& options) { crossover_options(options, function_bias, attempts); }

  BROOD_HD void cross(Team team, Rng& rng, const Programs& space, std::span<Node> child,
                      std::span<const Node> mate) const {
    for (std::uint32_t attempt = 0; attempt < attempts; ++attempt) {
      const std::uint32_t branch = draw_branch(rng, space, child);
      const auto tree = space.tree(child, branch);
      const auto donor = space.tree(mate, branch);
      const std::uint32_t root = draw_place(rng, tree, function_bias);
      const auto graft = subtree(team, donor, draw_place(rng, donor, function_bias));
      const Edit edit{
          branch, root, subtree_end(team, tree, root), graft, space.values(mate, graft).data(),
          donor};
      if (try_edit(team, space, child, edit)) return;
    }
  }
};

struct SubtreeMutation {
  using Space = Programs;
  Ramp ramp{1, 3};

  void options(Options& options) { ramp.options(options, "subtree", "a new subtree"); }
  void setup(const Programs& /*space*/) const { ramp.check("subtree"); }

  BROOD_HD void mutate(Team team, Rng& rng, const Programs& space, std::span<Node> genome) const {
    const std::uint32_t branch = draw_branch(rng, space, genome);
    const auto tree = space.tree(genome, branch);
    const std::uint32_t root = draw_place(rng, tree);
    Subtree graft(team, space, branch);
    graft.grow(rng, ramp.min, ramp.draw(rng, space), Subtree::kMax);
    graft.replace(genome, root, subtree_end(team, tree, root));
  }
};

struct InsertMutation {
  using Space = Programs;

  BROOD_HD void mutate(Team team, Rng& rng, const Programs& space, std::span<Node> genome) const {
    constexpr std::uint32_t kMaxOperand = 7;
    const std::uint32_t branch = draw_branch(rng, space, genome);
    const auto tree = space.tree(genome, branch);
    const std::uint32_t root = draw_place(rng, tree);
    const auto kept = subtree(team, tree, root);
    const Primitives primitives(space, branch);
    const Node function = primitives.function(rng.below(primitives.functions()));
    if (1 + kept.size() + std::size_t{function.arity() - 1} * kMaxOperand > Subtree::kMax) return;

    Subtree graft(team, space, branch);
    graft.add({function});
    const std::uint32_t own = rng.below(function.arity());
    for (std::uint32_t operand = 0; operand < function.arity(); ++operand) {
      if (operand == own) {
        graft.add(genome, kept);
      } else {
        graft.grow(rng, 0, rng.below(3), kMaxOperand);
      }
    }
    graft.replace(genome, root, root + static_cast<std::uint32_t>(kept.size()));
  }
};

struct PointMutation {
  using Space = Programs;
  std::uint32_t count = 1;

  void options(Options& options) {
    options.add("point-count", count, "nodes that a point mutation changes").range(1, 1000);
  }

  /// Moves by about its own size, or by down to a hundredth of that.
  BROOD_HD static float nudged(Rng& rng, float value) {
    const float scale = (std::fabs(value) + 1e-3F) * math::exp(-4.6F * rng.uniform());
    return std::min(std::max(value + scale * rng.normal(), -1e30F), 1e30F);
  }

  /// Another primitive of the same arity, if there is one.
  BROOD_HD static Node draw_other(Rng& rng, Primitives primitives, Node node) {
    if (node.arity() == 0) {
      const std::uint32_t leaves = primitives.leaves();
      if (leaves == 1) return node;
      return primitives.leaf((node.index() + 1 + rng.below(leaves - 1)) % leaves);
    }
    Node other = node;
    for (std::uint32_t i = 0, seen = 0; i < primitives.functions(); ++i) {
      const Node function = primitives.function(i);
      if (function.arity() == node.arity() && function != node && rng.below(++seen) == 0) {
        other = function;
      }
    }
    return other;
  }

  /// No node moves, so it takes no team.
  BROOD_HD void mutate(Rng& rng, const Programs& space, std::span<Node> genome) const {
    for (std::uint32_t done = 0; done < count; ++done) {
      const std::uint32_t branch = draw_branch(rng, space, genome);
      const auto tree = space.tree(genome, branch);
      const std::uint32_t place = draw_place(rng, tree);
      Primitive other{tree[place]};
      if (other.node.is_constant() && rng.chance(0.5)) {
        other.value.number = nudged(rng, space.values(genome, tree)[place].number);
      } else if (other.node.arity() == 0 && space.has_constants()) {
        other = Primitives(space, branch).draw_leaf(rng);
      } else {
        other.node = draw_other(rng, {space, branch}, other.node);
      }
      const Edit edit{branch, place, place + 1, {&other.node, 1}};
      if (other.node.is_call() && !affordable(space, genome, edit)) continue;
      tree[place] = other.node;
      if (space.has_constants()) space.values(genome, tree)[place] = other.value;
    }
  }
};

struct HoistMutation {
  using Space = Programs;

  BROOD_HD void mutate(Team team, Rng& rng, const Programs& space, std::span<Node> genome) const {
    const std::uint32_t branch = draw_branch(rng, space, genome);
    const auto tree = space.tree(genome, branch);
    const std::uint32_t root = draw_place(rng, tree, 1);
    const std::uint32_t end = subtree_end(team, tree, root);
    if (end - root == 1) return;
    const auto graft = subtree(team, tree, root + 1 + rng.below(end - root - 1));
    try_edit(team, space, genome,
             {branch, root, end, graft, space.values(genome, graft).data(), tree});
  }
};

}  // namespace trees

void register_tree_operators(Registry& registry) {
  using namespace trees;
  registry.initialization<RampedHalfAndHalf>("ramped", "full and grown trees of a range of depths");
  registry.crossover<SubtreeCrossover>("subtree", "takes a subtree from the mate's like branch");
  registry.mutation<SubtreeMutation>("subtree", "replaces a subtree with a random one");
  registry.mutation<PointMutation>(
      "point", "replaces a node with another of its arity, or nudges a constant");
  registry.mutation<InsertMutation>("insert", "makes a subtree the operand of a new function");
  registry.mutation<HoistMutation>("hoist", "replaces a subtree with one of its own");
}

}  // namespace brood::detail
