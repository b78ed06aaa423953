#include "problems/src/boolean/simplify.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"

namespace brood::test {
namespace {

using namespace gates;

TEST_CASE("Simplifying keeps the function and the limits, and adds no node", "[problems]") {
  Programs space = GENERATE(false, true) ? full_space(6, 2) : boolean_programs(6, 2);
  space.adfs = GENERATE(0U, 3U);
  space.max_size = 63;
  space.max_adf_size = 15;
  Rng rng(1);
  for (int round = 0; round < 25; ++round) {
    const Genome genome = random_program(space, rng);
    const Genome simple = detail::simplify(space, genome);
    REQUIRE_NOTHROW(space.check(simple));
    CHECK(space.size(simple) <= space.size(genome));
    for (std::uint32_t number = 0; number < 64; ++number) {
      const Bools inputs = bits_of(number, 6);
      REQUIRE(run_program(space, simple, inputs) == run_program(space, genome, inputs));
    }
  }
}

TEST_CASE("Simplifying removes what has no say", "[problems]") {
  const Programs space = boolean_programs(3);
  const Tree core = join(kNand, {input(0), input(1)});
  const Tree padded = join(kOr, {join(kAnd, {core, core}), join(kAnd, {core, input(2)})});
  CHECK((detail::simplify(space, assemble(space, {padded})) == assemble(space, {core})));
}

TEST_CASE("Simplifying keeps what matters on one case in 2^40", "[problems]") {
  Programs space = full_space(40);
  space.max_size = 127;
  Tree all = input(0);
  for (std::uint32_t i = 1; i < space.inputs; ++i) all = join(kAnd, {all, input(i)});
  const Genome genome = assemble(space, {all});
  CHECK((detail::simplify(space, genome) == genome));
}

}  // namespace
}  // namespace brood::test
