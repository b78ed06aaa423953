#include <brood/evaluators/boolean_text.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

Programs with_adf(Programs space) {
  space.adfs = 1;
  return space;
}

TEST_CASE("Text becomes the program that it spells", "[evaluators]") {
  const Programs space = with_adf(boolean_programs(3));
  const Node first = Node::argument(0);
  const Node second = Node::argument(1);
  const auto genome = space.genome(
      {{gates::kNor, second, first}, {Node::call(0, 2), Node::input(2), Node::input(0)}});
  const std::string text = "ADF0(ARG0, ARG1) = nor(ARG1, ARG0)\ny0 = ADF0(x2, x0)\n";
  CHECK(format_program(space, genome) == text);
  CHECK((parse_program(space, text) == genome));
  CHECK((parse_program(space, " ADF0( ARG0,ARG1 )=nor(ARG1,ARG0)\r\n\nADF0(x2,\nx0)") == genome));
}

TEST_CASE("Evolved programs survive writing and reading, whatever their names", "[evaluators]") {
  Search search(cpu(), registry(), "parity",
                {{"bits", "4"}, {"functions", "and,xor,not,if"}, {"population", "50"}});
  search.run(generations(3));
  const auto& space = search.task().space.as<Programs>();
  const ProgramNames names{{"and", "ARG0", "a\"b\\", "x(1, 2) ="}, {"ADF0"}};
  for (std::size_t i = 0; i < 50; ++i) {
    const std::string text = format_program(space, search.population().genomes<Node>()[i], names);
    CHECK(format_program(space, parse_program(space, text, names), names) == text);
  }
}

TEST_CASE("Text that is no program of the space is refused with its place", "[evaluators]") {
  const Programs space = with_adf(boolean_programs(3));
  CHECK_REFUSED("line 2, column 5 of the program: 'x3' is no input",
                parse_program(space, "and(\nx0, x3)"));
  CHECK_REFUSED("'xor' is no", parse_program(space, "xor(x0, x1)"));
  CHECK_REFUSED("'ADF0' is no", parse_program(space, "ADF0(x0, x1)"));
  CHECK_REFUSED("expected ','", parse_program(space, "and(x0)"));
  CHECK_REFUSED("expected the output 'y0'", parse_program(space, ""));
  CHECK_REFUSED("goes on after", parse_program(space, "x0 x1"));
  CHECK_REFUSED("may not use", parse_program(space, "ARG0"));
  std::string deep;
  for (int i = 0; i < 100'000; ++i) deep += "or(";
  CHECK_REFUSED("depth limit", parse_program(space, deep));
}

TEST_CASE("The evaluator takes each array in host or device memory", "[evaluators][device]") {
  const Programs space = boolean_programs(2);
  BooleanTable table(2, 1, 4);
  for (std::uint32_t i = 0; i < 4; ++i) {
    table.set_input(i, 0, i % 2 == 1);
    table.set_input(i, 1, i >= 2);
    if (i > 0) table.set_target(i, 0, i == 3);
  }
  CHECK_REFUSED("has no case 4", table.set_input(4, 0, true));
  std::vector<Node> genomes;
  for (const char* text : {"and(x0, x1)", "x0", "nand(x0, x1)"}) {
    std::ranges::copy(parse_program(space, text), std::back_inserter(genomes));
  }

  const int places = GENERATE(range(0, 8));
  BooleanCases cases = table.cases();
  Buffer<Node> device_genomes(device(), genomes);
  Buffer<std::uint32_t> device_cases(device(), std::span(cases.data, cases.words()));
  Buffer<std::uint32_t> device_errors(device(), 3);
  std::vector<std::uint32_t> errors(3);
  std::vector<std::uint32_t> misses(3);
  if ((places & 1) != 0) cases.data = device_cases.span().data();
  BooleanEvaluator evaluator(device(), space, 3);
  evaluator.evaluate((places & 2) != 0 ? device_genomes.span() : genomes, cases,
                     {(places & 4) != 0 ? device_errors.span() : errors, misses});
  CHECK(((places & 4) != 0 ? device_errors.download() : errors) == std::vector{0U, 1U, 3U});
  CHECK(misses == std::vector{0U, 0b0010U, 0b1110U});
}

}  // namespace
}  // namespace brood::test
