#include <brood/variables.hpp>

#include <cmath>

#include <brood/vectors.hpp>

#include "problems/src/external/space_file.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

TEST_CASE("Every strategy keeps each variable to its kind and bounds", "[framework][device]") {
  const std::string strategy = GENERATE(from_range(names_of(Strategy::kKind, Reals::kName)));
  CAPTURE(strategy);
  const Variables variables{Variable::log("rate", 1e-9, 1, 0.125), Variable::integer("n", -3, 4),
                            Variable::choice("kind", {"a", "b", "c"}, "c"),
                            Variable::real("fixed", 7, 7)};
  Search search(
      device(), registry(), Task{.space = variables},
      configured({{"strategy", strategy}, {"population", "32"}, {"learning-rate", "0.1"}}));
  std::size_t small_rates = 0;
  for (int generation = 0; generation < 12; ++generation) {
    const std::vector<double> genes = download(device(), search.ask().genomes<double>().flat());
    const Rows<const double> asked = rows(std::span(genes), 4);
    std::vector<double> fitness;
    bool started = generation > 0;
    for (std::size_t i = 0; i < asked.count; ++i) {
      const std::span<const double> x = asked[i];
      CAPTURE(x[0], x[1], x[2], x[3]);
      CHECK((x[0] >= 1e-9 && x[0] <= 1 && x[1] >= -3 && x[1] <= 4 && x[1] == std::floor(x[1]) &&
             (x[2] == 0 || x[2] == 1 || x[2] == 2) && x[3] == 7));
      started = started || (x[0] == 0.125 && x[2] == 2);
      small_rates += x[0] < 1e-3 && x[0] > 1e-9 ? 1 : 0;
      fitness.push_back(-std::abs(std::log10(x[0]) + 6));
    }
    CHECK(started);
    search.tell(fitness);
  }
  CHECK(small_rates > 0);
}

Variables space_of(const std::string& text) { return detail::parse_space(text, "s"); }

TEST_CASE("A space file gives its variables in its own order", "[problems]") {
  const Variables read = space_of(
      "z = { real = [1e-5, 1], log = true }\r\n\r\n# A note\n"
      "a = { int = [1, 9], start = 4 }\n[m]\nchoice = ['x', 2, true]\nstart = 2\n");
  REQUIRE(read.size() == 3);
  CHECK((read[0].name == "z" && read[0].kind == Variable::Kind::log && read[0].lower == 1e-5));
  CHECK((read[1].kind == Variable::Kind::integer && read[1].upper == 9 && read[1].start == 4.0));
  CHECK(read[2].choices == std::vector<std::string>{"x", "2", "true"});
  CHECK(read[2].start == 1.0);
}

TEST_CASE("A variable that makes no sense is refused by its name and line", "[problems]") {
  const auto [text, fault] = GENERATE(table<std::string, std::string>(
      {{"{ real = [2, 1] }", "its lower bound 2 is above its upper, 1"},
       {"{ real = [0, 1], start = 3 }", "its start 3 is outside its bounds"},
       {"{ real = [0, 1], log = true }", "a log scale needs bounds above 0"},
       {"{ real = [0, inf] }", "inf is not a number within"},
       {"{ real = [0] }", "real must be its two bounds"},
       {"{ int = [0, 1.5] }", "1.5 is not a whole number"},
       {"{ int = [0, 1], real = [0, 1] }", "it must have one of"},
       {"{ choice = [] }", "it has nothing to choose from"},
       {"{ choice = ['a', 'a'] }", "'a' is among its choices twice"},
       {"{ choice = ['a b'] }", "spaces part a worker's values"},
       {"{ choice = ['a'], start = 'b' }", "its start 'b' is none of its choices"},
       {"{ reel = [0, 1] }", "'reel' is not real"},
       {"[0, 1]", "it must be a table"}}));
  const std::string file = "ok = { int = [1, 1] }\nwidth = " + text;
  const std::string message = "s:2: the variable 'width': " + fault;
  CHECK_REFUSED(message, space_of(file));
}

TEST_CASE("A space needs variables, with names of their own", "[framework]") {
  CHECK_REFUSED("s has no variable", space_of("# Nothing\n"));
  CHECK_REFUSED("'a': it is there twice",
                Space(Variables{Variable::real("a", 0, 1), Variable::integer("a", 0, 1)}));
}

}  // namespace
}  // namespace brood::test
