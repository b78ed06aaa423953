#include <brood/programs.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include <brood/error.hpp>

namespace brood {
namespace {

void check_range(std::string_view what, std::uint32_t value, std::uint32_t lowest,
                 std::uint32_t highest) {
  if (value < lowest || value > highest) {
    throw InputError(
        fmt::format("a program's {} must be from {} to {}, not {}", what, lowest, highest, value));
  }
}

bool belongs(const Programs& space, std::uint32_t branch, Node node) {
  if (node.is_call()) {
    return node.index() < std::min(branch, space.adfs) && node.arity() == space.adf_arguments;
  }
  if (node.is_constant()) return space.has_constants();
  if (node.is_evolved()) return branch < space.adfs && node.index() < space.adf_arguments;
  if (node.arity() == 0) return node.index() < space.inputs;
  return space.has(node);
}

}  // namespace

bool Programs::has(Node function) const {
  return std::ranges::count(std::span(functions).first(function_count), function) > 0;
}

std::vector<Node> Programs::genome(const std::vector<std::vector<Node>>& trees) const {
  if (trees.size() != branches()) {
    throw InputError(fmt::format("a program needs {} branches, not {}", branches(), trees.size()));
  }
  std::vector<Node> nodes(genes());
  for (std::uint32_t branch = 0; branch < branches(); ++branch) {
    if (trees[branch].size() > size_limit(branch)) {
      throw InputError(fmt::format("branch {} of a program passes the size limit", branch));
    }
    std::ranges::copy(trees[branch], resize({}, nodes, branch, trees[branch].size()).begin());
  }
  check(nodes);
  return nodes;
}

void Programs::check() const {
  check_range("inputs", inputs, 1, kMaxInputs);
  check_range("outputs", outputs, 1, kMaxOutputs);
  check_range("functions", function_count, 1, kMaxFunctions);
  check_range("ADFs", adfs, 0, kMaxAdfs);
  check_range("ADF arguments", adf_arguments, 1, kMaxArguments);
  check_range("size limit", max_size, 1, kMaxNodes);
  check_range("ADF size limit", max_adf_size, 1, kMaxNodes);
  check_range("depth limit", max_depth, 0, kMaxDepth);
  check_range("cost limit", max_cost, 1, 1U << 30U);
  detail::require(constant_share >= 0 && constant_share < 1,
                  "a program's share of constants must be at least 0 and below 1");
  for (const Node function : std::span(functions).first(function_count)) {
    check_range("function arity", function.is_evolved() ? 0 : function.arity(), 1, kMaxArguments);
  }
}

void Programs::check(std::span<const Node> genome) const {
  if (genome.size() != genes()) throw InputError("a program's genome has the wrong size");
  std::vector<std::uint64_t> costs;
  std::vector<std::uint32_t> open;  // The depth of each place that still needs a node.
  for (std::uint32_t branch = 0; branch < branches(); ++branch) {
    const auto fail = [branch](std::string_view fault) {
      throw InputError(fmt::format("branch {} of a program {}", branch, fault));
    };
    const std::span<const Node> nodes = tree(genome, branch);
    if (nodes.size() > size_limit(branch)) fail("passes the size limit");

    std::uint64_t cost = nodes.size();
    open.assign(1, 0);
    for (const Node node : nodes) {
      if (open.empty()) fail("goes on after its tree ends");
      if (!belongs(*this, branch, node)) fail("has a node that it may not use");
      const std::uint32_t depth = open.back();
      if (depth > max_depth) fail("passes the depth limit");
      open.pop_back();
      open.insert(open.end(), node.arity(), depth + 1);
      if (node.is_call()) cost += costs[node.index()];
    }
    if (!open.empty()) fail("ends before its tree does");
    if (cost > max_cost) fail("passes the cost limit");
    costs.push_back(cost);

    const std::span rest(nodes.data() + nodes.size(), genome.data() + start(branch + 1));
    if (!std::ranges::all_of(rest, [](Node node) { return node == Node{}; })) {
      fail("is not followed by zeros");
    }
    for (const NodeValue& value : values(genome, nodes)) {
      if (!std::isfinite(value.number)) fail("has a constant that is not finite");
    }
  }
}

}  // namespace brood
