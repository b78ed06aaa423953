#include <algorithm>
#include <set>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using Genomes = std::vector<Genome>;

constexpr std::uint32_t kTrees = 101;

Programs space_with_adfs() {
  Programs space = full_space(6, 2);
  space.adfs = 2;
  space.adf_arguments = 3;
  return space;
}

Genomes random_programs(const Programs& space, Rng rng) {
  Genomes genomes(kTrees);
  for (Genome& genome : genomes) genome = random_program(space, rng);
  return genomes;
}

/// Applies operators to genomes that come from the host and go back to it.
class OperatorFixture {
 public:
  OperatorFixture(Context& context, const Programs& space, const Settings& settings = {})
      : context_(&context), space_(space), assembly_(context, registry(), settings) {}

  Genomes initialize(const std::string& name) {
    Population population(*context_, {.space = space_}, kTrees);
    make<Initialization>(name).initialize(population, Streams(1));
    return genomes_of(population);
  }

  /// Mutates all but the first, which lies before the range, and the last, which is not chosen.
  Genomes mutate(const std::string& name, const Genomes& genomes) {
    Population population = population_of(genomes);
    std::vector<std::uint8_t> chosen(kTrees - 1, 1);
    chosen.back() = 0;
    make<Mutation>(name).mutate(population, 1, Buffer<std::uint8_t>(*context_, chosen).span(),
                                Streams(2));
    return genomes_of(population);
  }

  /// Crosses each but the first with the one before it.
  Genomes cross(const std::string& name, const Genomes& genomes) {
    const Population parents = population_of(genomes);
    Population children = population_of(random_programs(space_, Rng(99)));
    std::vector<std::uint32_t> mothers;
    std::vector<std::uint32_t> fathers;
    std::vector<std::uint8_t> crossed;
    for (std::uint32_t i = 0; i < kTrees; ++i) {
      mothers.push_back(i);
      fathers.push_back((i + kTrees - 1) % kTrees);
      crossed.push_back(i > 0 ? 1 : 0);
    }
    const Buffer<std::uint32_t> mother_picks(*context_, mothers);
    const Buffer<std::uint32_t> father_picks(*context_, fathers);
    const Buffer<std::uint8_t> flags(*context_, crossed);
    make<Crossover>(name).cross(children, 0,
                                {&parents, mother_picks.span(), father_picks.span(), flags.span()},
                                Streams(3));
    return genomes_of(children);
  }

 private:
  template <class Kind>
  Kind& make(std::string name) {
    Kind& made = assembly_.make<Kind>(name, space_);
    made.setup(space_);
    return made;
  }

  Population population_of(const Genomes& genomes) {
    Population population(*context_, {.space = space_}, genomes.size());
    for (std::size_t i = 0; i < genomes.size(); ++i)
      copy(*context_, population.genomes<Node>()[i], genomes[i]);
    return population;
  }

  /// Throws if one is malformed.
  Genomes genomes_of(const Population& population) {
    Genomes genomes;
    for (std::size_t i = 0; i < population.size(); ++i) {
      space_.check(genomes.emplace_back(download(*context_, population.genomes<Node>()[i])));
    }
    return genomes;
  }

  Context* context_;
  Programs space_;
  Assembly assembly_;
};

std::size_t count_changed(const Genomes& before, const Genomes& after) {
  std::size_t changed = 0;
  for (std::size_t i = 0; i < before.size(); ++i) changed += before[i] != after[i] ? 1 : 0;
  return changed;
}

std::span<const Node> subtree_at(std::span<const Node> tree, std::uint32_t root) {
  return tree.subspan(root, subtree_end(tree, root) - root);
}

/// Whether `child` is `mother` with one subtree replaced by a subtree of `father`.
bool is_graft(std::span<const Node> child, std::span<const Node> mother,
              std::span<const Node> father) {
  for (std::uint32_t root = 0; root < std::min(child.size(), mother.size()); ++root) {
    if (std::ranges::equal(child.subspan(subtree_end(child, root)),
                           mother.subspan(subtree_end(mother, root))) &&
        !std::ranges::search(father, subtree_at(child, root)).empty()) {
      return true;
    }
    if (child[root] != mother[root]) break;
  }
  return false;
}

/// Checks that one branch of `child` at most differs from its mother's, and by a graft.
void check_graft(const Programs& space, std::span<const Node> child, std::span<const Node> mother,
                 std::span<const Node> father) {
  int changed = 0;
  for (std::uint32_t branch = 0; branch < space.branches(); ++branch) {
    if (std::ranges::equal(space.tree(child, branch), space.tree(mother, branch))) continue;
    ++changed;
    CHECK(is_graft(space.tree(child, branch), space.tree(mother, branch),
                   space.tree(father, branch)));
  }
  CHECK(changed <= 1);
}

TEST_CASE("Every initialization gives sound programs, the same on every device",
          "[operators][device]") {
  const std::string name = GENERATE(from_range(names_of("initialization")));
  Programs space = space_with_adfs();
  space.max_size = GENERATE(1U, 2U, 63U);
  space.max_cost = GENERATE(1U, 40U);
  CAPTURE(name, space.max_size, space.max_cost);
  CHECK((OperatorFixture(device(), space).initialize(name) ==
         OperatorFixture(cpu(), space).initialize(name)));
}

TEST_CASE("Every mutation changes the chosen only, the same on every device",
          "[operators][device]") {
  const std::string name = GENERATE(from_range(names_of("mutation")));
  Programs space = space_with_adfs();
  space.max_size = GENERATE(63U, 2047U);
  CAPTURE(name, space.max_size);
  const Genomes before = random_programs(space, Rng(1));
  const Genomes after = OperatorFixture(device(), space).mutate(name, before);
  CHECK((after == OperatorFixture(cpu(), space).mutate(name, before)));
  CHECK((after.front() == before.front()));
  CHECK((after.back() == before.back()));
  CHECK(count_changed(before, after) > kTrees / 3);
}

TEST_CASE("Every crossover copies the uncrossed, and is the same on every device",
          "[operators][device]") {
  const std::string name = GENERATE(from_range(names_of("crossover")));
  Programs space = space_with_adfs();
  space.max_size = GENERATE(63U, 2047U);
  CAPTURE(name, space.max_size);
  const Genomes parents = random_programs(space, Rng(2));
  const Genomes children = OperatorFixture(device(), space).cross(name, parents);
  CHECK((children == OperatorFixture(cpu(), space).cross(name, parents)));
  CHECK((children.front() == parents.front()));
  CHECK(count_changed(parents, children) > kTrees / 3);
}

TEST_CASE("Ramped half-and-half gives every depth, in full trees and others",
          "[operators][device]") {
  const Programs space = boolean_programs(6);
  OperatorFixture workshop(device(), space, {{"init-min-depth", "2"}, {"init-max-depth", "5"}});
  std::set<std::uint32_t> depths;
  std::size_t full = 0;
  for (const Genome& genome : workshop.initialize("ramped")) {
    const std::uint32_t depth = depth_of(space.tree(std::span(genome), 0));
    depths.insert(depth);
    full += space.size(genome) == (2U << depth) - 1 ? 1 : 0;
  }
  CHECK(depths == std::set<std::uint32_t>{2, 3, 4, 5});
  CHECK(full > kTrees / 3);
  CHECK(full < kTrees * 9 / 10);
}

TEST_CASE("Subtree crossover grafts between like branches", "[operators][device]") {
  const Programs space = space_with_adfs();
  const Genomes parents = random_programs(space, Rng(3));
  const Genomes children = OperatorFixture(device(), space).cross("subtree", parents);
  for (std::size_t i = 1; i < kTrees; ++i)
    check_graft(space, children[i], parents[i], parents[i - 1]);
}

TEST_CASE("Hoist mutation shrinks a program with a part of its own", "[operators][device]") {
  const Programs space = space_with_adfs();
  const Genomes before = random_programs(space, Rng(4));
  const Genomes after = OperatorFixture(device(), space).mutate("hoist", before);
  for (std::size_t i = 0; i < kTrees; ++i) {
    check_graft(space, after[i], before[i], before[i]);
    CHECK((after[i] == before[i] || space.size(after[i]) < space.size(before[i])));
  }
}

TEST_CASE("Point mutation changes exactly one node", "[operators][device]") {
  const Programs space = boolean_programs(6);
  const Genomes before = random_programs(space, Rng(5));
  const Genomes after =
      OperatorFixture(device(), space, {{"point-count", "1"}}).mutate("point", before);
  for (std::size_t i = 1; i + 1 < kTrees; ++i) {
    int changed = 0;
    for (std::size_t k = 0; k < space.genes(); ++k) changed += after[i][k] != before[i][k] ? 1 : 0;
    CHECK(changed == 1);
  }
}

}  // namespace
}  // namespace brood::test
