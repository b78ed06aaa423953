// Most of an evolved program is dead code. Each subtree in turn is replaced by one of its own
// parts, if that keeps the function: simulation on random cases rejects nearly all wrong
// replacements, and the SAT solver decides the rest.
#include "simplify.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

#include "sampler.hpp"
#include "sat.hpp"
#include "to_netlist.hpp"

namespace brood::detail {
namespace {

using Genome = std::vector<Node>;

/// The roots of the children and grandchildren of `root`, and of the leaves on either side of it.
std::vector<std::uint32_t> stand_ins(std::span<const Node> tree, std::uint32_t root) {
  std::vector<std::uint32_t> roots;
  const auto add_children = [&](std::uint32_t parent) {
    for (std::uint32_t k = 0, child = parent + 1; k < tree[parent].arity(); ++k) {
      roots.push_back(child);
      child = subtree_end(tree, child);
    }
  };
  add_children(root);
  for (std::uint32_t k = 0; k < tree[root].arity(); ++k) add_children(roots[k]);
  // With these, nand(x, a subtree that is always true) becomes nand(x, x).
  for (const std::uint32_t neighbour : {root - 1, subtree_end(tree, root)}) {
    if (neighbour < tree.size() && tree[neighbour].arity() == 0) roots.push_back(neighbour);
  }
  std::ranges::stable_sort(roots, {}, [&](std::uint32_t r) { return subtree_end(tree, r) - r; });
  return roots;
}

class GateSimplifier {
 public:
  GateSimplifier(const Programs& space, Genome genome)
      : space_(space),
        genome_(std::move(genome)),
        evaluator_(context_, space, 1),
        cases_(context_, space.inputs, space.outputs, kCases) {
    draw_uniform(context_, cases_.view(), Step{}.streams("simplify"));
    label();
  }

  Genome run() {
    for (bool changed = true; changed;) {
      changed = false;
      // Outputs come first, since their calls decide which parts of an ADF matter.
      for (std::uint32_t branch = space_.branches(); branch-- > 0;) {
        for (std::uint32_t root = 0; root < tree(branch).size() && within_budget(); ++root) {
          while (shrink(branch, root)) changed = true;
        }
      }
    }
    return genome_;
  }

 private:
  static constexpr std::uint32_t kCases = 4096;

  [[nodiscard]] std::span<const Node> tree(std::uint32_t branch) const {
    return space_.tree(std::span(genome_), branch);
  }

  /// Counted in nodes rather than seconds, so that an export is the same every time.
  [[nodiscard]] bool within_budget() const {
    constexpr std::uint64_t kMaxExecuted = 1'000'000'000;
    constexpr std::uint64_t kMaxEncoded = 20'000'000;
    return evaluator_.executed_nodes() < kMaxExecuted && encoded_ < kMaxEncoded;
  }

  /// Makes the program's own outputs the targets.
  void label() {
    const BooleanCases& cases = cases_.view();
    const std::size_t words = std::size_t{cases.outputs} * cases.row_words();
    std::fill_n(cases.target(0).data(), words, 0);
    std::fill_n(cases.care(0).data(), words, ~0U);
    std::vector<std::uint32_t> outputs(words);
    std::uint32_t ones = 0;
    evaluator_.evaluate(genome_, cases, {{&ones, 1}, outputs});
    std::ranges::copy(outputs, cases.target(0).data());
  }

  bool shrink(std::uint32_t branch, std::uint32_t root) {
    const std::span<const Node> nodes = tree(branch);
    if (nodes[root].arity() == 0) return false;
    for (const std::uint32_t other : stand_ins(nodes, root)) {
      Genome edited(nodes.begin(), nodes.begin() + root);
      edited.insert(edited.end(), nodes.begin() + other, nodes.begin() + subtree_end(nodes, other));
      edited.insert(edited.end(), nodes.begin() + subtree_end(nodes, root), nodes.end());
      Genome candidate = genome_;
      std::ranges::copy(edited, space_.resize({}, candidate, branch, edited.size()).begin());
      if (equivalent(candidate)) {
        genome_ = std::move(candidate);
        return true;
      }
    }
    return false;
  }

  bool equivalent(const Genome& candidate) {
    std::uint32_t errors = 0;
    const std::uint64_t executed = evaluator_.executed_nodes();
    evaluator_.evaluate(candidate, cases_.view(), {{&errors, 1}});
    if (errors > 0) return false;
    encoded_ += evaluator_.executed_nodes() - executed;

    Netlist netlist(space_.inputs);
    const std::vector<Signal> before = add_program(netlist, space_, genome_);
    const std::vector<Signal> after = add_program(netlist, space_, candidate);
    Signal differs = Netlist::kFalse;
    for (std::size_t i = 0; i < before.size(); ++i) {
      differs = netlist.either(differs, netlist.differ(before[i], after[i]));
    }
    constexpr int kMaxConflicts = 2000;
    const Answer answer = satisfy(netlist, differs, {.conflicts = kMaxConflicts});
    if (answer.example) remember(*answer.example);
    if (!answer.decided) encoded_ += std::uint64_t{kMaxConflicts} * 50;
    return answer.decided && !answer.example;
  }

  /// A case that told two programs apart is likely to do so again.
  void remember(const Case& example) {
    for (std::uint32_t input = 0; input < space_.inputs; ++input) {
      set_bit(cases_.view().input(input), remembered_ % (kCases / 2), example[input]);
    }
    ++remembered_;
    label();
  }

  Context context_{"cpu", 1};
  Programs space_;
  Genome genome_;
  BooleanEvaluator evaluator_;
  CaseTables cases_;
  std::uint32_t remembered_ = 0;
  /// The solver's work so far, in nodes given to it.
  std::uint64_t encoded_ = 0;
};

}  // namespace

std::vector<Node> simplify(const Programs& space, std::vector<Node> genome) {
  return GateSimplifier(space, std::move(genome)).run();
}

}  // namespace brood::detail
