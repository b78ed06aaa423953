#include <algorithm>
#include <array>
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
  CHECK(cut.status == -signal);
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

TEST_CASE_METHOD(Study, "A study keeps its own inputs, and can be moved", "[cli]") {
  write("t.truth", "0110\n");
  write("more/t.truth", "1000\n");
  const std::string command =
      "brood study circuit --population 20 --generations 2 --out s --seeds 1 " +
      std::string(GENERATE("--table t.truth", "--vary table=t.truth,more/t.truth"));
  run(command);
  write("t.truth", "1110\n");
  check_refused(command, "holds a study with another");
  run("rm -r t.truth more && mv s moved");
  CHECK(json("brood resume moved --seeds 2")["settings"][0]["finished"] == 2);
  CHECK(read("moved/setting-1/seed-2/inputs/table.truth") == "0110\n");
}

TEST_CASE_METHOD(Study, "A study that named its inputs where they lay takes its runs' copies",
                 "[cli]") {
  write("t.truth", "0110\n");
  run("brood study circuit --table t.truth --population 20 --generations 2 --out s --seeds 1");
  run(R"(rm -r s/inputs && sed -i "s|inputs/1/|$PWD/|" s/study.toml)");
  write("t.truth", "1110\n");
  run("brood resume s --seeds 2");
  CHECK(read("s/setting-1/seed-2/inputs/table.truth") == "0110\n");
  CHECK_THAT(read("s/study.toml"), mentions("\"inputs/1/"));
}

TEST_CASE_METHOD(Study, "A study counts a reached target, and tests nothing that its limits fix",
                 "[cli]") {
  const std::string sphere =
      "brood study sphere --size 2 --seeds 4 --vary population=30,70 --overwrite --out s ";
  const Json reached = json(sphere + "--target-fitness 0.01")["settings"][0];
  CHECK(reached["success_rate"] == 1);
  CHECK(reached["effort"] > 0);

  const auto tested = [&](const std::string& limit) {
    std::string measures;
    const Json results = json(sphere + limit);
    for (const Json& row : results["comparisons"]) measures += row.value("measure", "") + " ";
    return measures;
  };
  CHECK(tested("--max-evaluations 500") == "best_fitness seconds ");
  CHECK(tested("--generations 3") == "best_fitness seconds ");
  CHECK(tested("--time-limit 0") == "best_fitness evaluations ");
}

TEST_CASE_METHOD(Study, "Several objectives are compared by their fronts' hypervolume", "[cli]") {
  const Json results =
      json("brood study zdt1 --size 4 --population 20 --seeds 4 --vary generations=2,60 --out s");
  CHECK(results["comparisons"].back()["measure"] == "hypervolume");
  CHECK(results["comparisons"].back()["effect"] == 0);
  CHECK(results["runs"][0]["best_fitness"].is_null());

  // The front is in order of its first objective, so its area is a sum of strips.
  const Json& reference = results["reference_point"];
  const std::string area =
      run(fmt::format("awk -F, -v top={} 'NR > 1 {{ area += ({} - $5) * (top - $6); top = $6 }} "
                      "END {{ printf \"%.15g\", area }}' s/setting-2/seed-1/front.csv",
                      reference[1].dump(), reference[0].dump()));
  CHECK(std::abs(results["runs"][1]["hypervolume"].get<double>() - std::stod(area)) < 1e-12);
}

TEST_CASE_METHOD(Study, "The hypervolume of three objectives is the count of the cells it covers",
                 "[cli]") {
  const Json results = json(
      "brood study trade --plugin \"$BROOD_LIB/libportable_plugin.so\" "
      "--generations 20 --population 40 --seeds 1 --out s");
  const std::vector<std::array<int, 3>> front{{9, 9, -3}, {8, 7, -2}, {7, 5, -1}, {6, 3, 0},
                                              {4, 2, 0},  {2, 1, 0},  {0, 0, 0}};
  // The second is minimised. Cells are a tenth wide, from the reference point on.
  CHECK(results["reference_point"] == Json{-0.9, 9.9, -3.3});
  int covered = 0;
  for (int cell = 0; cell < 99 * 99 * 33; ++cell) {
    const std::array corner{cell % 99 - 8, cell / 99 % 99, cell / 99 / 99 - 32};
    covered += std::ranges::any_of(front,
                                   [&](const auto& point) {
                                     return 10 * point[0] >= corner[0] &&
                                            10 * point[1] <= corner[1] &&
                                            10 * point[2] >= corner[2];
                                   })
                   ? 1
                   : 0;
  }
  CHECK(std::abs(results["runs"][0]["hypervolume"].get<double>() - covered / 1000.0) < 1e-9);
}

TEST_CASE_METHOD(Study, "All runs of a study are on one device", "[cli][device]") {
  // One setting has no GPU code.
  const Json results = json(
      "brood study onemax --plugin \"$BROOD_LIB/libhost_plugin.so\" --generations 2 "
      "--seeds 2 --vary mutation=flip,idle --out s");
  for (const Json& one : results["runs"]) CHECK(one["device"] == "cpu");
  CHECK_THAT(read("s/study.toml"), mentions("device = \"cpu\""));
  run("brood study onemax --generations 2 --seeds 2 --out t");
  CHECK_THAT(read("t/setting-1/seed-2/config.toml"), !mentions("auto"));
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
