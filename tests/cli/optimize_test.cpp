// A user's own function: its variables, constraints, objectives and trials.
#include <algorithm>
#include <csignal>
#include <set>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct OwnFunction : CommandLine {
  /// A worker in the shell that runs `body` for each point, after it has logged it in `calls`.
  [[nodiscard]] std::string optimize(const std::string& body, const std::string& flags) const {
    write("space.toml",
          "n = { int = [1, 50] }\nkind = { choice = ['a,b', '=1', 'plain'] }\n"
          "x = { real = [0, 1] }\n");
    write("worker.sh",
          "while read -r n kind x; do\necho \"$n $kind $x\" >>calls\n" + body + "\ndone\n");
    return "brood run external --command 'sh worker.sh' --space space.toml " + flags;
  }
  [[nodiscard]] std::vector<std::string> rows_of(const std::string& file) const {
    return lines_of(read(file));
  }
};

TEST_CASE_METHOD(CommandLine, "The vessel's worker gets a feasible answer by name", "[cli]") {
  const Json result =
      json(R"(brood run external --command "python3 '$BROOD_SOURCE_DIR/examples/vessel.py'" )"
           R"(--space "$BROOD_SOURCE_DIR/examples/vessel-space.toml" --minimize --constraints 3 )"
           "--max-evaluations 20000 --target-fitness 6060 --out a");
  CHECK(result["feasible"] == true);
  CHECK(result["best"]["shell"] == 13);
  CHECK(std::abs(result["best"]["radius"].get<double>() - 42.098) < 0.01);
  CHECK(lines_of(read("a/trials.csv")).at(0) ==
        "trial,shell,head,radius,length,fitness,g0,g1,g2,feasible");
  CHECK_THAT(run("brood export a"), mentions("shell,head,radius,length\n13,7,42.0"));
}

TEST_CASE_METHOD(OwnFunction, "A run with no feasible point says so", "[cli]") {
  const std::string command = optimize(
      "echo $n $n", "--constraints 1 --max-evaluations 40 --target-fitness 0 --overwrite --out a");
  const Json result = json(command);
  CHECK(result["feasible"] == false);
  CHECK(result["violation"] == 1);
  CHECK(result["best"]["n"] == 1);
  CHECK(result["stop_reason"] == "max_evaluations");
  CHECK_THAT(run(command), mentions("no: the least violation of the constraints is 1"));
}

TEST_CASE_METHOD(OwnFunction, "Each evaluation is a trial, and the best can be exported", "[cli]") {
  const std::string strategy = GENERATE("bayes", "portfolio", "ga");
  json(optimize("echo $n", "--max-evaluations 40 --workers 3 --out a --strategy " + strategy));
  const std::vector<std::string> calls = rows_of("calls");
  CHECK(std::set(calls.begin(), calls.end()).size() == calls.size());
  CHECK(rows_of("a/trials.csv").size() == calls.size() + 1);
  CHECK(run("tail -n +2 a/trials.csv | cut -d, -f1") == run(fmt::format("seq {}", calls.size())));
  CHECK(run("brood export a --best 5 | tail -n +2 | cut -d, -f1") ==
        run("cut -d' ' -f1 calls | sort -nr | head -5"));
}

TEST_CASE_METHOD(OwnFunction, "A choice stays a text", "[cli]") {
  run(optimize("echo $n", "--max-evaluations 40 --out a"));
  // The worker gets a choice as it is, and a spreadsheet as a text.
  CHECK_THAT(read("calls"), mentions(" a,b ") && mentions(" =1 "));
  CHECK_THAT(read("a/trials.csv"), mentions(",\"a,b\",") && !mentions(",=1,"));
}

TEST_CASE_METHOD(OwnFunction, "A kill loses no finished evaluation", "[cli]") {
  const std::string flags =
      GENERATE("--strategy bayes --max-evaluations 45", "--max-evaluations 700");
  const Json whole = json(optimize("echo $x", flags + " --out whole"));
  const std::size_t needed = rows_of("calls").size();
  run("rm calls");
  const std::string hang =
      "if [ $(wc -l <calls) = 30 ]; then sleep 0.5; touch hung; sleep 600; fi; echo $x";
  CHECK(interrupt(optimize(hang, flags + " --threads 1 --out a"), SIGKILL, [&] {
          return has("hung");
        }).status == -SIGKILL);
  CHECK(json("brood resume a")["population_digest"] == whole["population_digest"]);
  CHECK(rows_of("calls").size() == needed + 1);
  CHECK(read("a/trials.csv") == read("whole/trials.csv"));
}

TEST_CASE_METHOD(OwnFunction, "Other workers go on while one evaluation lasts", "[cli]") {
  // The first call ends only after six more, which a generation of two would never make.
  const std::string slow =
      "if mkdir once 2>/dev/null; then until [ $(wc -l <calls) -gt 6 ]; do sleep 0.05; done; fi; "
      "echo $x";
  const std::string flags = "--max-evaluations 80 --workers 2 --timeout 60 --retries 0";
  const Json result = json(optimize(slow, flags));
  CHECK(result["failures"] == 0);
  CHECK(result["population_digest"] == json(optimize("echo $x", flags))["population_digest"]);
}

TEST_CASE_METHOD(OwnFunction, "Two objectives give a front and its hypervolume", "[cli]") {
  // The feasible front is (n, n) for n up to 4.
  const std::string command =
      optimize("echo $n $n $((n - 4))",
               "--objectives minimize,maximize --constraints 1 --max-evaluations 600 --out a ");
  check_refused(command + "--reference-point 5", "needs 2 numbers");
  const Json result = json(command + "--reference-point 5,0");
  CHECK(result["hypervolume"] == 1 + 2 + 3 + 4);
  CHECK(run("cut -d, -f1 a/front.csv") == "n\n1\n2\n3\n4\n");
  run("brood report a");
  CHECK_THAT(read("a/report.html"), mentions("Pareto front"));
}

TEST_CASE_METHOD(CommandLine, "A plugin has variables and constraints on either device",
                 "[cli][device]") {
  const std::string can =
      "brood run can --plugin \"$BROOD_LIB/libportable_plugin.so\" --generations 60 --population "
      "64 ";
  const Json result = json(can + on_device());
  CHECK(result["best"]["metal"] == "tin");
  CHECK(std::abs(result["best"]["radius"].get<double>() - 5.42) < 0.1);
  CHECK(result["population_digest"] == digest(can + "--device cpu --threads 1"));
}

TEST_CASE_METHOD(CommandLine, "A study's arms have options of their own", "[cli]") {
  const std::string study = "brood study sphere --size 3 --max-evaluations 600 --seeds 2 ";
  const Json by_flags =
      json(study + "--arm default --arm de:strategy=de --arm de:population=20 --out a");
  write("s.toml", "[arms.default]\n[arms.de]\nstrategy = 'de'\npopulation = 20\n");
  const Json by_config = json(study + "--config s.toml --out b");
  const Json de =
      json("brood run sphere --size 3 --max-evaluations 600 --strategy de --population 20");
  for (const Json& results : {by_flags, by_config, json("brood resume b --seeds 3")}) {
    CHECK(results["settings"][0]["label"] == "default");
    CHECK(results["settings"][1]["label"] == "de");
    CHECK(results["runs"][1]["best_fitness"] == de["best_fitness"]);
  }
  run("brood report a");
  CHECK_THAT(read("a/report.html"), mentions("Targets reached"));
  check_refused(study + "--arm de:stratgy=de", "did you mean strategy");
  check_refused(study + "--arm de=1", "NAME:OPTION=VALUE");
}

}  // namespace
}  // namespace brood::test
