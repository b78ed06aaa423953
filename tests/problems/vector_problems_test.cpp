#include <brood/vectors.hpp>

#include "problems/src/vectors/tsplib.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

template <class Gene>
std::vector<double> score(std::string name, const std::vector<Gene>& genome,
                          const Settings& settings) {
  Assembly assembly(device(), registry(), settings);
  auto& problem = assembly.make<Problem>(name);
  const Task task = problem.setup(device(), assembly);
  Population one(device(), task.layout(), 1);
  copy(device(), one.genomes<Gene>().flat(), genome);
  problem.evaluate(one, {});
  return download(device(), one.fitness().flat());
}

TEST_CASE("The test functions have their textbook values", "[problems][device]") {
  const Settings three{{"size", "3"}};
  const std::vector x{0.25, -2.0, 3.5};
  CHECK(score("sphere", x, three) == std::vector{16.3125});
  CHECK(std::abs(score("rastrigin", x, three)[0] - (16.3125 + 10 + 0 + 20)) < 1e-13);
  CHECK(score("rastrigin", std::vector{0.0, 0.0, 0.0}, three)[0] == 0);
  CHECK(score("rosenbrock", x, three)[0] == 100 * 2.0625 * 2.0625 + 0.5625 + 25 + 9);
  CHECK(score("zdt1", std::vector{0.25, 0.0, 0.0}, three) == std::vector{0.25, 0.5});
  CHECK(std::abs(score("zdt1", std::vector{0.4, 1.0, 1.0}, three)[1] - 8) < 1e-14);
  CHECK(score("onemax", std::vector{0xFFU, 1U}, {{"size", "33"}})[0] == 9);
}

TEST_CASE("Every problem on vectors gives the same bits on every device", "[problems][device]") {
  const std::string name = GENERATE("onemax", "sphere", "rastrigin", "rosenbrock", "zdt1", "tsp");
  const auto digest = [&](Context& context) {
    Settings settings{{"population", "99"}};
    if (name == "tsp") settings["data"] = (source_folder() / "examples/grid.tsp").string();
    Search search(context, registry(), name, settings);
    search.run(generations(5));
    return search.population().digest();
  };
  Context one_thread("cpu", 1);
  INFO(name);
  CHECK(digest(device()) == digest(one_thread));
}

const std::string kHeader =
    "NAME: t\nTYPE : TSP\nDIMENSION : 3\nEDGE_WEIGHT_TYPE : EUC_2D\nNODE_COORD_SECTION\n";

TEST_CASE("A tour's length rounds each leg, as TSPLIB does", "[problems][device]") {
  const Sandbox sandbox;
  const auto file =
      sandbox.write("t.tsp", "\xEF\xBB\xBF" + kHeader + " 2 1.0e0 1\r\n\r\n1\t0 0\n3 0 2.5\nEOF\n");
  CHECK(score("tsp", std::vector{2, 0, 1}, {{"data", file.string()}})[0] == 1 + 2 + 3);
}

TEST_CASE("A bad TSPLIB file is refused with its line", "[problems]") {
  const auto parse = [](const std::string& text) { return detail::parse_tsplib(text, "t"); };
  CHECK_REFUSED("t: there is no NODE_COORD_SECTION", parse(""));
  CHECK_REFUSED("t:1: EDGE_WEIGHT_TYPE must be EUC_2D, not 'GEO'", parse("EDGE_WEIGHT_TYPE: GEO"));
  CHECK_REFUSED("t:1: TYPE must be TSP", parse("TYPE: ATSP"));
  CHECK_REFUSED("t:1: DIMENSION must be from 2", parse("DIMENSION: 99999999999"));
  CHECK_REFUSED("t:1: DIMENSION and", parse("NODE_COORD_SECTION"));
  CHECK_REFUSED("node 2 is missing", parse(kHeader + "1 0 0\n3 0 0\n"));
  CHECK_REFUSED("t:7: node 1 is given twice", parse(kHeader + "1 0 0\n1 0 0\n"));
  CHECK_REFUSED("t:6: a node's number", parse(kHeader + "4 0 0\n"));
  CHECK_REFUSED("t:6: a coordinate", parse(kHeader + "1 nan 0\n"));
  CHECK_REFUSED("t:6: a coordinate", parse(kHeader + "1 1,5 0\n"));
  CHECK_REFUSED("t:6: expected a node's number, x and y", parse(kHeader + "1 0 0 0\n"));
}

}  // namespace
}  // namespace brood::test
