#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

TEST_CASE_METHOD(CommandLine, "A run's config.toml repeats it, and flags win over it",
                 "[cli][device]") {
  const std::string original = digest(
      search("--generations 4 --adfs 1 --mutation hoist:1,point:3 --parsimony 1e-7 --out a"));
  CHECK(digest("brood run --config a/config.toml --out b") == original);
  CHECK(read("b/config.toml") == read("a/config.toml"));
  CHECK(digest("brood run --config a/config.toml --device cpu --threads 7") == original);
  CHECK(digest("brood run --seed 4 --config a/config.toml") != original);
}

TEST_CASE_METHOD(CommandLine, "Paths start from the config, and a run folder stands alone",
                 "[cli]") {
  write("my work/tables/xor.truth", "0110\n");
  write("my work/run.toml",
        "\xEF\xBB\xBFproblem = 'circuit'\r\n# note\r\ntable = 'tables/xor.truth'\r\n"
        "population = 20\r\ngenerations = 2\r\ndevice = 'cpu'\r\n");
  const std::string original = digest("brood run --config 'my work/run.toml' --out a");
  run("rm -r 'my work' && mv a moved");
  CHECK(digest("brood run --config moved/config.toml") == original);
}

TEST_CASE_METHOD(CommandLine, "A bad config is refused with its line", "[cli]") {
  const auto check = [&](const std::string& line, const std::string& text) {
    write("c.toml", "device = 'cpu'\n" + line + "\n");
    check_refused("brood run multiplexer --config c.toml", text);
  };
  check("populaton = 5", "c.toml:2: there is no option 'populaton'; did you mean population?");
  check("population = 0", "c.toml:2: population must be");
  check("population = [1, 2]", "c.toml:2: population must be");
  check("population = {size = 2}", "c.toml:2: there is no option 'population.size'");
  check("selection = rank", "c.toml:2:");
  check("device = 'cpu'", "c.toml:2:");
  check("[search]", "c.toml:2:");
  check("format = 99", "c.toml:2: this release reads only");
  check("problem = 'parity'", "is for the problem parity");
  check_refused("brood run --config absent.toml", "absent.toml");
}

TEST_CASE_METHOD(CommandLine, "Every example and benchmark config of a run works",
                 "[cli][device]") {
  const auto configs = lines_of(run(
      R"(cd "$BROOD_SOURCE_DIR" && find examples bench -name '*.toml' ! -name 'study-*' ! -name '*-space.*')"));
  REQUIRE(!configs.empty());
  write("t.csv", "x,y\n1,2\n");
  write("t.truth", "0110\n");
  for (const std::string& config : configs) {
    const std::string file = "\"$BROOD_SOURCE_DIR/" + config + '"';
    const bool learns = attempt("grep -q dqn " + file).status == 0;
    const Outcome outcome =
        attempt("brood run --population 8 --generations 2" + on_device() + "--config " + file +
                (learns ? " --steps 20" : "") +
                (config.find("iwls") != std::string::npos ? " --table t.truth" : "") +
                (config.find("regression") != std::string::npos ? " --data t.csv" : ""));
    CAPTURE(config, outcome.err);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.err, !mentions("does not use"));
  }
}

TEST_CASE_METHOD(CommandLine, "--dry-run prints the config and runs nothing", "[cli]") {
  const std::string printed = run(search("--generations 1 --out a --dry-run"));
  CHECK(!has("a"));
  run(search("--generations 1 --out a"));
  CHECK(printed == read("a/config.toml"));
}

TEST_CASE_METHOD(CommandLine, "An option may be named with its component", "[cli]") {
  write("c.toml", "problem = 'onemax'\nga.population = 6\n[onemax]\nsize = 3\n");
  const std::string flags = GENERATE("--config c.toml", "onemax --onemax.size 3 --ga.population 6");
  CHECK(json("brood run --generations 1 --out a " + flags)["evaluations"] == 6);
  CHECK(run("brood export a").starts_with("x0,x1,x2\n"));
  CHECK_THAT(run("brood run --config c.toml --size 7 --dry-run"), mentions("\nsize = 7\n"));
  check_refused("brood study onemax --onemax.size 3 --vary size=4,5", "--size would set nothing");
}

}  // namespace
}  // namespace brood::test
