#include "support/programs.hpp"
#include "support/catch.hpp"

namespace brood::test {
namespace {

TEST_CASE("A space refuses every kind of malformed program", "[framework]") {
  using namespace gates;
  Programs space = boolean_programs(2);
  space.adfs = 1;
  space.max_depth = 2;
  space.max_cost = 8;
  const Tree adf = join(kAnd, {argument(0), argument(1)});
  const Node call = Node::call(0, 2);
  const Tree called = join(call, {input(0), input(1)});
  const Tree pair = join(kOr, {input(0), input(1)});
  CHECK_NOTHROW(assemble(space, {adf, called}));

  CHECK_REFUSED("ends before", assemble(space, {adf, {}}));
  CHECK_REFUSED("ends before", assemble(space, {adf, join(kOr, {input(0)})}));
  CHECK_REFUSED("goes on after", assemble(space, {adf, join(kOr, {pair, input(0), input(0)})}));
  CHECK_REFUSED("may not use", assemble(space, {adf, input(2)}));
  CHECK_REFUSED("may not use", assemble(space, {adf, argument(0)}));
  CHECK_REFUSED("may not use", assemble(space, {argument(2), called}));
  CHECK_REFUSED("may not use", assemble(space, {adf, join(kXor, {input(0), input(1)})}));
  CHECK_REFUSED("may not use", assemble(space, {join(call, {argument(0), argument(1)}), called}));
  CHECK_REFUSED("depth",
                assemble(space, {adf, join(kOr, {join(kOr, {pair, input(0)}), input(0)})}));
  CHECK_REFUSED("cost", assemble(space, {adf, join(call, {called, input(0)})}));

  Genome littered = assemble(space, {adf, called});
  littered.back() = Node::input(1);
  CHECK_REFUSED("zeros", space.check(littered));
}

TEST_CASE("A copied program has the same bytes, whatever it replaces", "[framework]") {
  Programs space = full_space(9, 3);
  space.adfs = 2;
  Rng rng(1);
  Genome target = random_program(space, rng);
  for (int round = 0; round < 200; ++round) {
    const Genome source = random_program(space, rng);
    space.copy({}, target, source);
    CHECK((target == source));
  }
}

TEST_CASE("Depth and extent agree with a recursive walk", "[framework]") {
  const Programs space = full_space(4);
  Rng rng(2);
  for (int round = 0; round < 200; ++round) {
    const Genome genome = random_program(space, rng);
    const auto tree = space.tree(std::span(genome), 0);
    CHECK(tree_depth(tree) == depth_of(tree));
    CHECK(subtree_end(tree, 0) == tree.size());
  }
}

}  // namespace
}  // namespace brood::test
