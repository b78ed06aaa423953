#include <brood/operators.hpp>

#include <brood/vectors.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/kernels.hpp"
#include "support/programs.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

TEST_CASE("A registry refuses a name twice", "[framework]") {
  Registry copy = registry();
  CHECK_REFUSED("already", register_operators(copy));
}

TEST_CASE("A registry answers a wrong name with the right ones", "[framework]") {
  CHECK_REFUSED("did you mean tournament?", registry().find("selection", "turnament"));
  CHECK_REFUSED("multiplexer", registry().find("problem", "sudoku"));
  CHECK_REFUSED("no problem", registry().find("problem", ""));
  CHECK_REFUSED("does not work on reals", registry().find("mutation", "hoist", Reals{}));
}

TEST_CASE("The user's settings win over a problem's defaults", "[framework]") {
  Assembly assembly(cpu(), registry(), {{"population", "5"}});
  assembly.prefer({{"population", "9"}, {"elites", "2"}});
  CHECK(assembly.settings().at("population").texts.front() == "5");
  CHECK(assembly.settings().at("elites").texts.front() == "2");
}

TEST_CASE("Plain structs serve as operators, with their options", "[framework][device]") {
  Registry extended = registry();
  register_plain_operators(extended);
  Search search(device(), extended, "toy",
                {{"population", "9"},
                 {"elites", "0"},
                 {"selection", "first"},
                 {"variation", "both"},
                 {"mutation", "stump"},
                 {"mutation-rate", "1"},
                 {"stump-input", "5"}});
  search.run(generations(2));

  const Population& population = search.population();
  const Genome stump = assemble(population.layout().space.as<Programs>(), {input(5)});
  for (std::size_t i = 0; i < population.size(); ++i) {
    CHECK((download(device(), population.genomes<Node>()[i]) == stump));
  }
}

}  // namespace
}  // namespace brood::test
