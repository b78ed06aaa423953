#include <cstdlib>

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

TEST_CASE("Each type of coordinates has TSPLIB's distance", "[problems][device]") {
  const auto [type, city, leg] =
      GENERATE(table<std::string, std::string, double>({{"CEIL_2D", "1 1", 2},
                                                        {"MAN_2D", "3 -4.4", 7},
                                                        {"MAX_2D", "3 -4.4", 4},
                                                        {"ATT", "30 40", 16},
                                                        {"EUC_3D", "2 3 6", 7},
                                                        {"MAN_3D", "2 3 6", 11},
                                                        {"MAX_3D", "2 3 6", 6},
                                                        // A degree and a half along the equator.
                                                        {"GEO", "0 1.30", 167}}));
  const Sandbox sandbox;
  const auto file = sandbox.write("t.tsp", "DIMENSION: 2\nEDGE_WEIGHT_TYPE: " + type +
                                               "\nNODE_COORD_SECTION\n1 0 0" +
                                               (type.ends_with("3D") ? " 0" : "") + "\n2 " + city);
  CHECK(score("tsp", std::vector{0, 1}, {{"data", file.string()}})[0] == 2 * leg);
}

std::string listed(const std::string& format, const std::string& distances) {
  return "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: " + format +
         "\nEDGE_WEIGHT_SECTION\n" + distances;
}

TEST_CASE("Each way to list a matrix gives the same one", "[problems]") {
  const std::vector<double> full{0, 1, 2, 4, 1, 0, 8, 16, 2, 8, 0, 32, 4, 16, 32, 0};
  const auto check = [&](std::initializer_list<const char*> formats, const char* distances) {
    for (const char* format : formats)
      CHECK(detail::parse_tsplib(listed(format, distances), "t").distances == full);
  };
  check({"FULL_MATRIX"}, "0 1 2 4 1 0 8\n16 2 8 0 32 4 16 32 0");
  check({"UPPER_ROW", "LOWER_COL"}, "1 2 4 8 16 32");
  check({"LOWER_ROW", "UPPER_COL"}, "1 2 8 4 16 32");
  check({"UPPER_DIAG_ROW", "LOWER_DIAG_COL"}, "0 1 2 4 0 8 16 0 32 0");
  check({"LOWER_DIAG_ROW", "UPPER_DIAG_COL"}, "0 1 0 2 8 0 4 16 32 0");
}

TEST_CASE("The default finds the shortest tour of a grid, however small", "[problems][device]") {
  const int columns = GENERATE(1, 2, 3, 9);
  const int height = columns < 9 ? 2 : 12;
  std::string text = "DIMENSION: " + std::to_string(columns * height) +
                     "\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n";
  for (int city = 0; city < columns * height; ++city)
    text += std::to_string(city + 1) + " " + std::to_string(city % columns) + "0 " +
            std::to_string(city / columns) + "0\n";
  const Sandbox sandbox;
  Search search(device(), registry(), "tsp", {{"data", sandbox.write("t.tsp", text).string()}});
  search.run(generations(10));
  CHECK(search.progress().best_fitness == 10 * columns * height);
}

TEST_CASE("The default finds the published optimum of TSPLIB's types", "[data]") {
  const char* folder = std::getenv("BROOD_TEST_DATA");
  if (folder == nullptr || *folder == 0) return skip("BROOD_TEST_DATA is not set");
  const auto [name, optimum] = GENERATE(table<std::string, double>(
      {{"att48", 10628}, {"bayg29", 1610}, {"bays29", 2020}, {"burma14", 3323}, {"gr17", 2085}}));
  Search search(cpu(), registry(), "tsp", {{"data", folder + ("/tours/" + name) + ".tsp"}});
  search.run(generations(40));
  CHECK(search.progress().best_fitness == optimum);
}

TEST_CASE("A bad TSPLIB file is refused with its line", "[problems]") {
  const auto parse = [](const std::string& text) { return detail::parse_tsplib(text, "t"); };
  CHECK_REFUSED("t: there is no NODE_COORD_SECTION", parse(""));
  CHECK_REFUSED("or EXPLICIT, not 'XRAY1'", parse("EDGE_WEIGHT_TYPE: XRAY1"));
  CHECK_REFUSED("has 6 distances, not 2", parse(listed("UPPER_ROW", "1 2")));
  CHECK_REFUSED("from node 1 to 2 is 1, and back 9",
                parse(listed("FULL_MATRIX", "0 1 2 4 9 0 8 16 2 8 0 32 4 16 32 0")));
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
