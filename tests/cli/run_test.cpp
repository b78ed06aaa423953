// The command run, and the folder that it leaves.
#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

TEST_CASE_METHOD(CommandLine, "A run reports what it did, and leaves a whole folder",
                 "[cli][device]") {
  const Outcome outcome = attempt(search("--generations 5 --out a --json"));
  REQUIRE(outcome.status == 0);
  CHECK(outcome.out == read("a/result.json"));
  CHECK_THAT(lines_of(outcome.err).at(0), mentions(device().device()));
  for (const char* file : {"a/config.toml", "a/champion.brood", "a/checkpoint.brood"})
    CHECK(has(file));

  const Json result = Json::parse(outcome.out);
  const Json expected{
      {"problem", "multiplexer"}, {"device", device().device()}, {"seed", 3},
      {"generations", 5},         {"evaluations", 320},          {"stop_reason", "generations"},
      {"solved", false}};
  for (const auto& item : expected.items())
    CHECK(result.at(item.key()).dump() == item.value().dump());
  for (const char* key : {"/seconds", "/best_fitness", "/validation", "/throughput/gp_ops",
                          "/throughput/evaluations"}) {
    CHECK(result.at(Json::json_pointer(key)).get<double>() > 0);
  }
  CHECK(run("brood --version") == "brood " + result.at("version").get<std::string>() + "\n");

  const auto history = lines_of(read("a/history.csv"));
  REQUIRE(history.size() == 6);
  CHECK_THAT(history.front(), mentions("mean_size"));
  CHECK(history.back().starts_with("5,320,"));
}

TEST_CASE_METHOD(CommandLine, "Each limit ends a run, which says so", "[cli]") {
  const auto reason = [&](const std::string& flags) {
    return json(search(flags)).at("stop_reason").get<std::string>();
  };
  CHECK(reason("--max-evaluations 200") == "max_evaluations");
  CHECK(reason("--time-limit 0") == "time_limit");
  CHECK(reason("--target-fitness 0.1") == "target_fitness");
  CHECK(reason("--patience 1") == "patience");
}

TEST_CASE_METHOD(CommandLine, "--quiet prints the summary and nothing else", "[cli]") {
  const Outcome outcome = attempt(search("--generations 2 --quiet"));
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, mentions("runs/multiplexer-"));
}

TEST_CASE_METHOD(CommandLine, "A run is never overwritten unasked", "[cli]") {
  run(search("--generations 2 --out a"));
  const std::string before = run("cksum a/*");
  check_refused(search("--generations 3 --out a"), "already holds a run");
  check_refused(search("--population 0 --out a --overwrite"), "--population");
  CHECK(run("cksum a/*") == before);
  run(search("--generations 1 --out a --overwrite"));
  CHECK(lines_of(read("a/history.csv")).size() == 2);

  write("project/config.toml", "mine");
  check_refused(search("--generations 1 --out project"), "config.toml");
  CHECK(read("project/config.toml") == "mine");
}

TEST_CASE_METHOD(CommandLine, "--overwrite leaves only the new run, and the user's own files",
                 "[cli]") {
  write("t.truth", "0110\n");
  const std::string old = "circuit --table t.truth --population 20 --generations 1 --out a";
  run(GENERATE_COPY("brood run " + old, "brood study --seeds 1 " + old));
  run("brood report a && touch a/notes.txt");
  run("brood run onemax --generations 1 --out a --overwrite");
  CHECK(run("ls -A a") ==
        "champion.brood\ncheckpoint.brood\nconfig.toml\nhistory.csv\nnotes.txt\nresult.json\n");

  // The new run's table is the old run's copy.
  run("brood run " + old + " --overwrite && touch a/inputs/mine");
  run("brood run --config a/config.toml --out a --overwrite");
  CHECK(read("a/inputs/table.truth") == "0110\n");
  CHECK(has("a/inputs/mine"));
}

TEST_CASE_METHOD(CommandLine,
                 "No file that Brood writes is more open than its source or forerunner", "[cli]") {
  write("t.truth", "0110\n");
  run("umask 022; touch out; chmod 600 t.truth out; "
      "brood run circuit --table t.truth --generations 1 --out a && chmod 640 a/champion.brood && "
      "brood export a --output out && brood resume a");
  CHECK(run("stat -c %a out a/inputs/table.truth a/champion.brood") == "600\n600\n640\n");
  CHECK_FALSE(read("out").empty());
}

TEST_CASE_METHOD(CommandLine, "A default population fits a small budget", "[cli][device]") {
  const std::string search =
      GENERATE("sphere", "sphere --strategy de", "sphere --strategy sep-cma-es", "zdt1", "parity",
               "onemax --islands 2", "control");
  const int budget = GENERATE(9, 40);
  CAPTURE(search, budget);
  const Json result = json(fmt::format(
      "brood run {} --max-evaluations {} --stop-when-solved false{}", search, budget, on_device()));
  CHECK(result["evaluations"] <= budget);
  CHECK(result["evaluations"] >= budget * 3 / 4);
  if (budget == 40) CHECK(result["generations"] >= 4);
}

TEST_CASE_METHOD(CommandLine, "Bad usage is refused with its cause, and leaves no folder",
                 "[cli]") {
  write("bad.pla", ".i 2\n.o 1\n1x 1\n");
  check_refused("brood", "a command is needed");
  check_refused("brood rum", "did you mean run?");
  check_refused("brood run", "a problem is needed");
  check_refused("brood run multiplexor --device cpu", "did you mean multiplexer?");
  check_refused("brood run circuit --device cpu", "--table");
  check_refused("brood run circuit --device cpu --table bad.pla", "bad.pla:3:");
  check_refused("brood run circuit --device cpu --table absent.pla", "absent.pla");
  check_refused(search("--populaton 5"), "did you mean --population?");
  check_refused(search("--population 0"), "--population must be");
  check_refused(search("--population"), "--population needs");
  check_refused(search("--population 1e9 --max-size 16383"), "free");
  check_refused(search("--mutation-rate 80"), "from 0 to 1");
  check_refused(search("--bits 12"), "11, 20, 37");
  check_refused(search("--seed -1"), "--seed");
  check_refused(search("--max-evaluations 63"), "--max-evaluations");
  check_refused(search("--selection rank --tournament-size 3"), "does not use");
  check_refused(search("--device cuda:999"), "no such GPU");
  check_refused(search("-p 5"), "'-p'");
  check_refused(search("parity"), "'parity'");
  CHECK(!has("runs"));
}

TEST_CASE_METHOD(CommandLine, "Without a GPU, auto says why it took the CPU", "[cli]") {
  const std::string hidden = "CUDA_VISIBLE_DEVICES= ";
  CHECK_THAT(lines_of(attempt(hidden + search("--generations 1 --device auto")).err).at(0),
             mentions("cpu") && mentions("no GPU: "));
  check_refused(hidden + search("--device cuda"), "--device cuda");
}

TEST_CASE_METHOD(CommandLine, "Output that cannot be written is a failure", "[cli]") {
  CHECK(attempt(search("--generations 1 --json >/dev/full")).status == 1);
}

}  // namespace
}  // namespace brood::test
