#include "tree_diagram.hpp"

#include <fmt/format.h>

#include <utility>

namespace brood::detail {
namespace {

struct TreeLayout {
  std::span<const Node> tree;
  const std::function<std::string(Node)>& label;
  std::uint32_t deepest;
  Diagram diagram{};
  double leaves = 0;

  /// Leaves stand side by side, and a function above the middle of its operands.
  std::size_t add(std::uint32_t root, std::uint32_t depth) {
    const std::uint32_t end = subtree_end(tree, root);
    const bool cut = depth == deepest && end - root > 1;
    const std::size_t own = diagram.boxes.size();
    diagram.boxes.push_back(
        {cut ? fmt::format("[{}]", end - root) : label(tree[root]), leaves, depth});
    if (cut || end - root == 1) {
      ++leaves;
      return own;
    }
    double sum = 0;
    for (std::uint32_t place = root + 1; place < end; place = subtree_end(tree, place)) {
      const std::size_t child = add(place, depth + 1);
      diagram.lines.push_back({own, child});
      sum += diagram.boxes[child].column;
    }
    diagram.boxes[own].column = sum / tree[root].arity();
    return own;
  }
};

}  // namespace

Diagram tree_diagram(std::span<const Node> tree, const std::function<std::string(Node)>& label) {
  constexpr double kMaxLeaves = 36;
  for (std::uint32_t deepest = tree_depth(tree);; --deepest) {
    TreeLayout layout{tree, label, deepest};
    layout.add(0, 0);
    if (layout.leaves <= kMaxLeaves) return std::move(layout.diagram);
  }
}

}  // namespace brood::detail
