// The commands eval and export.
#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct SolvedRun : CommandLine {
  SolvedRun() {
    write("adder.pla", ".i 2\n.o 2\n.ilb a b\n.ob sum carry\n01 10\n10 10\n11 01\n.e\n");
    const Json result = json(
        "brood run circuit --table adder.pla --genome tree --population 500 --out a" + on_device);
    REQUIRE(result.at("solved").get<bool>());
    REQUIRE(result.at("stop_reason").get<std::string>() == "solved");
  }

  const std::string on_device = " --device " + device().device();
};

TEST_CASE_METHOD(SolvedRun, "eval proves the champion again, or scores it on another table",
                 "[cli][device]") {
  CHECK(json("brood eval a" + on_device).at("solved").get<bool>());
  write("or.truth", "1110\n1000\n");
  const Json other = json("brood eval a --data or.truth" + on_device);
  CHECK(!other.at("solved").get<bool>());
  CHECK(other.at("best_fitness").get<double>() == 7.0 / 8);
  write("wide.truth", "11101000\n");
  check_refused("brood eval a --data wide.truth" + on_device, "3 inputs");
}

TEST_CASE_METHOD(CommandLine, "eval and export read the champion of every selection", "[cli]") {
  const std::string flags =
      GENERATE("--selection lexicase", "--selection tournament --sampling tournament");
  run(search("--generations 2 --out a " + flags));
  CHECK(!json("brood eval a --device cpu").at("solved").get<bool>());
  CHECK_THAT(run("brood export a --format blif"), mentions(".inputs a0 a1 a2 a3 d0 d1 "));
}

TEST_CASE_METHOD(SolvedRun, "export writes each format, to standard output or a file", "[cli]") {
  for (const std::string format : {"text", "dot", "c", "verilog", "blif"}) {
    CHECK(run("brood export a --output file --format " + format).empty());
    CHECK_THAT(read("file"), mentions("carry"));
    CHECK(run("brood export a --format " + format) == read("file"));
  }
  check_refused("brood export a --format vhdl", "verilog");
  check_refused("brood export a --output absent/file", "absent/file");
  check_refused("brood export absent", "not a run folder");
}

TEST_CASE_METHOD(SolvedRun, "A champion that is damaged, or whose table changed, is refused",
                 "[cli]") {
  SECTION("damaged") { run("truncate -s -1 a/champion.brood"); }
  SECTION("another table") { run("sed -i 's/11 01/11 11/' a/inputs/table.pla"); }
  check_refused("brood export a", "champion.brood");
  check_refused("brood eval a --device cpu", "champion.brood");
}

TEST_CASE_METHOD(CommandLine, "A champion's file is enough for its export", "[cli]") {
  write("t.csv", "x,y\n1,2\n2,4\n3,6\n");
  const std::string problem = GENERATE("regression --data t.csv --target y", "zdt1", "onemax",
                                       "tsp --data \"$BROOD_SOURCE_DIR/examples/grid.tsp\"");
  run("brood run --population 20 --generations 2 --out a " + problem);
  const std::string exported = run("brood export a");
  run("rm -rf t.csv a/inputs && brood report a");
  CHECK_THAT(read("a/report.html"), !mentions("cannot be shown"));
  run("mkdir b && cp a/champion.brood b && mv a/champion.brood shared.brood && rm -r a");
  CHECK(run("brood export b") == exported);
  CHECK(run("brood export shared.brood") == exported);
  check_refused("brood export shared.brood --output shared.brood", "own files");
}

TEST_CASE_METHOD(SolvedRun, "ABC finds an evolved circuit equivalent to its table", "[tools]") {
  if (!can_run("berkeley-abc")) return;
  run("brood export a --format blif --output adder.blif");
  CHECK_THAT(run("berkeley-abc -c 'cec adder.pla adder.blif'"),
             mentions("Networks are equivalent"));
}

}  // namespace
}  // namespace brood::test
