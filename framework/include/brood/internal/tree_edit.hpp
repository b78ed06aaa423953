// Every tree operator replaces one stretch of one branch, so the limits are kept in one place.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>

#include <brood/detail/prefetch.hpp>
#include <brood/options.hpp>
#include <brood/programs.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

/// Nodes `begin` to `end` of a branch give way to `graft`, which may lie among them.
struct Edit {
  std::uint32_t branch = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::span<const Node> graft{};
  /// The graft's, in a space with constants.
  const NodeValue* values = nullptr;
  /// The tree that the graft lies in, if there is one.
  std::span<const Node> donor{};
};

/// The nodes that one call of each ADF executes.
using AdfCosts = std::array<std::uint64_t, Programs::kMaxAdfs>;

BROOD_HD inline std::uint64_t cost_of(Node node, const AdfCosts& costs) {
  return 1 + (node.is_call() ? costs[node.index()] : 0);
}

/// Each member of a team reads a run of so many nodes, so that a few scans serve many.
inline constexpr std::uint32_t kNodeRun = kOnGpu ? 8 : 1;

/// brood::subtree_end(), by a team.
BROOD_HD inline std::uint32_t subtree_end(Team team, std::span<const Node> tree,
                                          std::uint32_t root) {
#ifdef __CUDA_ARCH__
  for (int open = 1;; root += kNodeRun * team.size()) {
    const std::uint32_t first = root + team.rank() * kNodeRun;
    std::array<int, kNodeRun> changes{};
    int change = 0;
    for (std::uint32_t k = 0; k < kNodeRun; ++k)
      changes[k] = change +=
          static_cast<int>(first + k < tree.size() ? tree[first + k].arity() : 0) - 1;
    open += team.scan(change, std::plus<>());
    std::uint32_t end = 0;
    for (std::uint32_t k = kNodeRun; k > 0; --k)
      end = open - change + changes[k - 1] == 0 ? first + k : end;
    if (const auto closed = static_cast<int>(__ballot_sync(~0U, end != 0)); closed != 0)
      return team.from(__ffs(closed) - 1, end);
    open = team.from(team.size() - 1, open);
  }
#else
  static_cast<void>(team);
  return brood::subtree_end(tree, root);
#endif
}

/// The edges between the root and the node at `place`. Read backwards from there, each node opens
/// places for its children and fills one, and an ancestor is where that balance is at its highest.
BROOD_HD inline std::uint32_t depth_at(Team team, std::span<const Node> tree, std::uint32_t place) {
  const auto larger = [](int a, int b) { return std::max(a, b); };
  std::uint32_t ancestors = 0;
  int balance = 0;
  int highest = 0;
  for (std::uint32_t read = 0; read < place; read += kNodeRun * team.size()) {
    std::array<int, kNodeRun> changes{};
    int change = 0;
    int peak = -1;
    for (std::uint32_t k = 0; k < kNodeRun; ++k) {
      const std::uint32_t back = read + team.rank() * kNodeRun + k;
      change += static_cast<int>(back < place ? tree[place - 1 - back].arity() : 0) - 1;
      changes[k] = change;
      peak = larger(peak, change);
    }
    const int start = balance + team.scan(change, std::plus<>()) - change;
    const int through = team.scan(start + peak, larger);
    if (const int before = team.from(team.rank() - 1, through); team.rank() > 0)
      highest = larger(highest, before);
    for (const int since_start : changes) {
      balance = start + since_start;
      highest = larger(highest, balance);
      ancestors += balance == highest ? 1 : 0;
    }
    balance = team.from(team.size() - 1, balance);
    highest = team.from(team.size() - 1, highest);
  }
  return team.sum(ancestors);
}

/// Whether no leaf of `graft` is deeper than `limit`, when its root is at depth `start`.
BROOD_HD inline bool stays_within(std::span<const Node> graft, std::uint32_t start,
                                  std::uint32_t limit) {
  // The depths of the places that await a node. A GPU reads back whole words sooner than bytes.
  using Depth = std::conditional_t<kOnGpu, std::uint32_t, std::uint8_t>;
  std::array<Depth, (Programs::kMaxDepth + 2) * Programs::kMaxArguments> depths;
  std::size_t top = 0;
  std::uint32_t depth = start;
  for (const Node node : graft.first(graft.size() - 1)) {
    if (depth > limit) return false;
    // A CPU writes them all at once, since it would mispredict the arity.
    for (std::size_t k = 0; k < (kOnGpu ? Programs::kMaxArguments : 8); ++k) {
      if (!kOnGpu || k < node.arity()) depths[top + k] = static_cast<Depth>(depth + 1);
    }
    top += node.arity();
    depth = depths[--top];
  }
  return depth <= limit;
}

/// Whether `tree` is still within the depth limit after `edit`.
BROOD_HD inline bool is_shallow(Team team, const Programs& space, std::span<const Node> tree,
                                const Edit& edit) {
  if (edit.graft.size() == 1) return true;
  const std::uint32_t start = depth_at(team, tree, edit.begin);
  // One thread reads a graft, while all else waits. But it fits wherever it lies no deeper.
  constexpr std::size_t kLong = 32;
  if (edit.graft.size() > kLong && !edit.donor.empty() &&
      start <= depth_at(team, edit.donor,
                        static_cast<std::uint32_t>(edit.graft.data() - edit.donor.data())))
    return true;
  return stays_within(edit.graft, start, space.max_depth);
}

BROOD_HD inline std::uint64_t total_cost(std::span<const Node> nodes, const AdfCosts& costs) {
  std::uint64_t sum = 0;
  for (const Node node : nodes) sum += cost_of(node, costs);
  return sum;
}
BROOD_HD inline std::uint64_t total_cost(Team team, std::span<const Node> nodes,
                                         const AdfCosts& costs) {
  std::uint64_t sum = 0;
  team.for_each(nodes.size(), [&](std::size_t i) { sum += cost_of(nodes[i], costs); });
  return team.sum(sum);
}

/// Whether every branch is still within the cost limit after `edit`. A team may share the work.
template <class... Shared>
BROOD_HD bool affordable(const Programs& space, std::span<const Node> genome, const Edit& edit,
                         Shared... team) {
  AdfCosts costs{};
  const auto total = [&](std::span<const Node> nodes) { return total_cost(team..., nodes, costs); };
  for (std::uint32_t branch = 0; branch < space.branches(); ++branch) {
    const bool is_adf = branch < space.adfs;
    if (!is_adf && branch != edit.branch && edit.branch >= space.adfs) continue;
    const auto tree = space.tree(genome, branch);
    const std::uint64_t cost =
        branch == edit.branch
            ? total(tree.first(edit.begin)) + total(edit.graft) + total(tree.subspan(edit.end))
            : total(tree);
    if (cost > space.max_cost) return false;
    if (is_adf) costs[branch] = cost;
  }
  return true;
}

/// Makes `edit`, whose graft is a subtree, unless the program would pass a limit.
BROOD_HD inline bool try_edit(Team team, const Programs& space, std::span<Node> genome,
                              const Edit& edit) {
  const std::span<Node> tree = space.tree(genome, edit.branch);
  const std::size_t tail = tree.size() - edit.end;
  const std::size_t length = edit.begin + edit.graft.size() + tail;
  if (length > std::min(space.size_limit(edit.branch), space.max_cost)) return false;
  // A GPU would otherwise wait for each part of the tree in turn.
  for (std::size_t at = 0; kOnGpu && at < tree.size();
       at += team.size() * kLineBytes / sizeof(Node))
    prefetch(team, tree.subspan(at));
  if (!is_shallow(team, space, tree, edit)) return false;
  if (space.adfs > 0 && !affordable(space, genome, edit, team)) return false;

  // Whichever of the graft and the tail would be overwritten by the other moves first.
  const bool grows = length > tree.size();
  const auto splice = [&]<class T>(T* items, const T* graft) {
    if (!grows) team.move(items + edit.begin, graft, edit.graft.size());
    team.move(items + edit.begin + edit.graft.size(), items + edit.end, tail);
    if (grows) team.move(items + edit.begin, graft, edit.graft.size());
  };
  team.sync();
  splice(tree.data(), edit.graft.data());
  if (space.has_constants()) splice(space.values(genome, tree).data(), edit.values);
  space.resize(team, genome, edit.branch, length);
  return true;
}

/// A branch, with chances in proportion to its nodes.
BROOD_HD inline std::uint32_t draw_branch(Rng& rng, const Programs& space,
                                          std::span<const Node> genome) {
  if (space.branches() == 1) return 0;
  std::size_t node = rng.below(space.size(genome));
  std::uint32_t branch = 0;
  for (; node >= space.tree(genome, branch).size(); ++branch) {
    node -= space.tree(genome, branch).size();
  }
  return branch;
}

/// A node's place. With probability `function_bias` it is a function's, if the tree has one.
BROOD_HD inline std::uint32_t draw_place(Rng& rng, std::span<const Node> tree,
                                         double function_bias = 0) {
  const auto length = static_cast<std::uint32_t>(tree.size());
  const bool function = function_bias > 0 && length > 1 && rng.chance(function_bias);
  std::uint32_t place = rng.below(length);
  while (function && tree[place].arity() == 0) place = rng.below(length);
  return place;
}

BROOD_HD inline std::span<const Node> subtree(Team team, std::span<const Node> tree,
                                              std::uint32_t root) {
  return tree.subspan(root, subtree_end(team, tree, root) - root);
}

/// Those of each crossover that takes a subtree.
inline void crossover_options(Options& options, double& function_bias, std::uint32_t& attempts) {
  options
      .add("function-bias", function_bias,
           "the chance that a crossover point must be a function, rather than any node")
      .range(0, 1);
  options.add("crossover-attempts", attempts, "tries at a child within the limits").range(1, 100);
}

}  // namespace brood::detail
