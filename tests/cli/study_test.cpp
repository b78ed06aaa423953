#include <csignal>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct Study : CommandLine {
  static std::string study(const std::string& flags) {
    return "brood study onemax --size 60 --generations 25 --out s" + on_device() + flags;
  }
  /// Of each run.
  [[nodiscard]] std::vector<std::string> digests(const Json& results) const {
    std::vector<std::string> all;
    for (const Json& one : results["runs"]) {
      const std::string folder =
          fmt::format("{}/{}", results.value("folder", ""), one.value("folder", ""));
      all.push_back(Json::parse(read(folder + "/result.json"))["population_digest"]);
    }
    return all;
  }
};

TEST_CASE_METHOD(Study, "A study runs each seed on each point of a grid, as a run would",
                 "[cli][device]") {
  const Json results = json(
      study("--seeds 2 --seed 5 --vary population=20,50 --vary 'mutation=flip;flip:1,flip:2'"));
  REQUIRE(results["runs"].size() == 8);
  CHECK(results == Json::parse(read("s/study.json")));
  CHECK(results["runs"][7]["label"] == "population=50, mutation=flip:1,flip:2");
  CHECK(digests(results)[7] == digest("brood run onemax --size 60 --generations 25 --seed 6 "
                                      "--population 50 --mutation flip:1,flip:2"));
  CHECK(lines_of(read("s/runs.csv")).size() == 9);
  CHECK_THAT(read("s/settings.csv"), mentions(R"(4,"population=50, mutation=flip:1,flip:2",2,0,)"));

  const std::string first = read("s/setting-1/seed-5/result.json");
  CHECK_THAT(run("brood resume s --seeds 3"), mentions("of 3 ("));
  CHECK(read("s/setting-1/seed-5/result.json") == first);
  check_refused(study("--seeds 2 --seed 5 --vary population=20,51"), "a study with another vary");
  CHECK(json(study("--seeds 1 --overwrite"))["runs"].size() == 1);
  CHECK_FALSE(has("s/setting-2"));
}

TEST_CASE_METHOD(Study, "A study's statistics are SciPy's", "[tools]") {
  if (!can_import("scipy")) return;
  run(study(
      fmt::format("--seeds {} --target-fitness 60 --vary population=30,60,200", GENERATE(6, 15))));
  CHECK(run("python3 \"$BROOD_SOURCE_DIR/tests/judges/study_statistics.py\" s") == "9\n");
  run("brood study multiplexer --bits 6 --generations 12 --seeds 12 --vary population=20,400,2000 "
      "--out m");
  const Json middle = Json::parse(read("m/study.json"))["settings"][1];
  CHECK((middle["solved"] > 0 && middle["solved"] < 12));
  CHECK(run("python3 \"$BROOD_SOURCE_DIR/tests/judges/study_statistics.py\" m") == "9\n");
}

TEST_CASE_METHOD(Study, "A study goes on where a signal left it", "[cli][device]") {
  const std::string command =
      "brood study rastrigin --population 300 --generations 300 --seeds 6 --checkpoint-every 0.01" +
      on_device();
  const int signal = GENERATE(SIGKILL, SIGTERM);
  const Outcome cut = interrupt(command + "--out s", signal,
                                [this] { return has("s/setting-1/seed-3/checkpoint.brood"); });
  CHECK(cut.status == (signal == SIGKILL ? -SIGKILL : 143));
  CHECK_FALSE(has("s/setting-1/seed-6/result.json"));
  // The workers of a killed study take a moment to let go of its folder.
  run("flock s true");
  CHECK(digests(json(command + "--out s")) == digests(json(command + "--out whole --jobs 1")));
}

TEST_CASE_METHOD(Study, "A run that fails or dies costs only itself, and is tried again", "[cli]") {
  write("good", "while read line; do echo 1; done");
  write("fatal", GENERATE("kill -KILL $PPID", "exit 1"));
  const Outcome outcome = attempt(
      "brood study external --size 2 --lower 0 --upper 1 --population 20 --generations 2 --workers "
      "1 --seeds 2 "
      "--vary 'command=. ./good,. ./fatal' --out s --json");
  CHECK(outcome.status == 1);
  const Json results = Json::parse(outcome.out);
  CHECK(results["settings"][0]["finished"] == 2);
  CHECK(results["settings"][1]["failed"] == 2);
  CHECK_FALSE(results["runs"][1].value("error", "").empty());
  run("cp good ./fatal");
  CHECK(json("brood resume s")["settings"][1]["finished"] == 2);
}

TEST_CASE_METHOD(Study, "A faulty study is refused before any run", "[cli]") {
  check_refused(study("--vary populaton=1,2"), "did you mean population?");
  check_refused(study("--vary population"), "NAME=A,B");
  check_refused(study("--vary population=10,0"), "with population=0: --population must be");
  check_refused(study("--vary seed=1,2"), "cannot change seed");
  check_refused(study("--vary adfs=1,2"), "does not use");
  check_refused(study("--seeds 0"), "--seeds");
  CHECK_FALSE(has("s"));
  run("mkdir s && touch s/notes");
  check_refused(study(""), "not empty");
}

TEST_CASE_METHOD(Study, "Each study among the examples is sound", "[cli]") {
  const std::string name = GENERATE("adfs", "networks", "agents");
  const Outcome outcome = attempt(fmt::format(
      R"(brood study --config "$BROOD_SOURCE_DIR/examples/study-{}.toml" --seeds 1 --generations 1 --out s --json)",
      name));
  CHECK_THAT(outcome.err, !mentions("does not use"));
  const Json results = Json::parse(outcome.out);
  CHECK(results["settings"].size() >= 3);
  CHECK(results["settings"].back()["finished"] == 1);
}

}  // namespace
}  // namespace brood::test
