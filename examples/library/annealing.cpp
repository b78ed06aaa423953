// Simulated annealing over Boolean programs, with Brood's evaluator and nothing of its evolution.
// Many chains run side by side, since the evaluator is at its best on a batch.
#include <algorithm>
#include <bit>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>

#include <brood/evaluators/boolean_text.hpp>

namespace {

using Tree = std::vector<brood::Node>;

/// Whether most of five inputs are true.
brood::BooleanTable majority_table() {
  brood::BooleanTable table(5, 1, 32);
  for (std::uint32_t number = 0; number < 32; ++number) {
    for (std::uint32_t input = 0; input < 5; ++input) {
      table.set_input(number, input, (number >> input & 1U) != 0);
    }
    table.set_target(number, 0, std::popcount(number) >= 3);
  }
  return table;
}

/// Puts a new gate and input above a subtree, or one of the subtree's nodes in its place.
Tree neighbour(const brood::Programs& space, Tree tree, std::mt19937& random) {
  const auto below = [&random](std::size_t bound) {
    return static_cast<std::uint32_t>(random() % bound);
  };
  const std::uint32_t root = below(tree.size());
  const std::uint32_t end = brood::subtree_end(tree, root);
  if (below(2) == 0 && tree.size() + 2 <= space.max_size) {
    const brood::Node gate = space.functions.at(below(space.function_count));
    tree.insert(tree.begin() + root, {gate, brood::Node::input(below(space.inputs))});
  } else {
    const std::uint32_t kept = root + below(end - root);
    tree.erase(tree.begin() + brood::subtree_end(tree, kept), tree.begin() + end);
    tree.erase(tree.begin() + root, tree.begin() + kept);
  }
  return tree;
}

int anneal() {
  constexpr std::size_t kChains = 256;
  brood::Context context;  // The GPU if there is one.
  brood::Programs space = brood::boolean_programs(5, 1, {"and", "or"});
  space.max_size = 127;
  space.max_depth = 64;
  brood::BooleanEvaluator evaluator(context, space, kChains);
  brood::BooleanTable table = majority_table();

  const std::vector<brood::Node> start = brood::parse_program(space, "and(x0, or(x1, x2))");
  const auto first_tree = space.tree(std::span(start), 0);
  std::vector<Tree> chains(kChains, Tree(first_tree.begin(), first_tree.end()));
  std::vector<std::uint32_t> energies(kChains, 32);
  std::mt19937 random(1);

  for (int step = 0; step < 20'000; ++step) {
    std::vector<Tree> proposals;
    std::vector<brood::Node> batch;
    for (const Tree& tree : chains) {
      proposals.push_back(neighbour(space, tree, random));
      const std::vector<brood::Node> genome = space.genome({proposals.back()});
      batch.insert(batch.end(), genome.begin(), genome.end());
    }
    std::vector<std::uint32_t> errors(kChains);
    evaluator.evaluate(batch, table.cases(), {errors});

    const double temperature = 0.5 * std::pow(0.999, step);
    for (std::size_t i = 0; i < kChains; ++i) {
      if (errors[i] == 0) {
        std::cout << "solved in " << step + 1 << " steps on " << context.device() << '\n'
                  << brood::format_program(space, space.genome({proposals[i]}));
        return 0;
      }
      const double worse = static_cast<double>(errors[i]) - energies[i];
      if (std::generate_canonical<double, 32>(random) >= std::exp(-worse / temperature)) continue;
      chains[i] = proposals[i];
      energies[i] = errors[i];
    }
  }
  std::cout << "not solved; the fewest errors are " << std::ranges::min(energies) << '\n';
  return 1;
}

}  // namespace

int main() {
  try {
    return anneal();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
