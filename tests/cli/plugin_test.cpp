#include <algorithm>

#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

std::string with(const std::string& plugin) {
  return " --plugin \"$BROOD_LIB/lib" + plugin + ".so\" ";
}

/// The strategy's flags, with that population if it takes one.
std::string searching(const std::string& strategy, int population) {
  const bool takes_one = strategy != "bayes" && strategy != "portfolio";
  return " --strategy " + strategy + (takes_one ? fmt::format(" --population {}", population) : "");
}

TEST_CASE_METHOD(CommandLine, "A plugin's options are in flags, configs and help",
                 "[cli][device]") {
  CHECK_THAT(run("brood list" + with("knapsack")), mentions("knapsack") && mentions("exchange"));
  CHECK_THAT(run("brood help knapsack" + with("knapsack")), mentions("--capacity"));
  write("items.txt", "5 10\n4 40\n6 30\n3 50\n");
  run("cp \"$BROOD_LIB/libknapsack.so\" .");
  write("k.toml",
        "problem = 'knapsack'\nplugin = 'libknapsack.so'\nitems = 'items.txt'\nmutation = ['flip', "
        "'exchange']\n");
  const Json result =
      json("brood run --config k.toml --capacity 10 --exchange-tries 3 --generations 3 --out a" +
           on_device());
  CHECK(result["best_fitness"] == 90);
  CHECK(result["device"] == device().device());
  run("rm items.txt");
  CHECK(run("cd / && brood export \"$OLDPWD/a\"") == "x0,x1,x2,x3\n0,1,0,1\n");
  CHECK(json("brood eval a" + on_device())["best_fitness"] == 90);

  run("mv libknapsack.so moved.so");
  check_refused("brood resume a", "libknapsack.so");
  CHECK(json("brood resume a --plugin moved.so --generations 5")["generations"] == 5);
}

TEST_CASE_METHOD(CommandLine, "A plugin gives the same run as the built-in, on any device",
                 "[cli][device]") {
  const std::string flags = " --generations 5 --population 99";
  CHECK(digest("brood run rastrigin-twin" + with("twin_plugin") + on_device() + flags) ==
        digest("brood run rastrigin --device cpu" + flags));
}

TEST_CASE_METHOD(CommandLine, "Plugins add every kind of component", "[cli][device]") {
  const std::string slope = "brood run slope --generations 4" + with("portable_plugin");
  const std::string bred = slope + "--selection duel --crossover midpoint --population 37 ";
  CHECK(digest(bred + on_device()) == digest(bred + "--device cpu --threads 1"));
  CHECK(json(bred + "--initialization zeros --mutation-rate 0" + on_device())["best_fitness"] ==
        0.25);
  CHECK(json(slope + "--strategy random-search --draws 7" + on_device())["evaluations"] == 28);
}

TEST_CASE_METHOD(CommandLine, "Every strategy reaches an optimum that lies on the bounds",
                 "[cli][device]") {
  const std::string strategy = GENERATE(from_range(names_of("strategy", "reals")));
  INFO(strategy);
  if (strategy == "independent") return;  // It does not search.
  const Json result = json("brood run slope --target-fitness -1.25 --out a" +
                           searching(strategy, 64) + with("portable_plugin") + on_device());
  CHECK(result["stop_reason"] == "target_fitness");
  // A last digit may be lost in the fitness's sum.
  CHECK(run("brood export a").starts_with("x0,x1\n-1.5,0.25"));
}

TEST_CASE_METHOD(CommandLine, "A lucky champion's validation is near 0", "[cli][device]") {
  const std::string strategy = GENERATE(from_range(names_of("strategy", "reals")));
  const Json result = json("brood run noise --generations 10" + searching(strategy, 200) +
                           with("portable_plugin") + on_device());
  INFO(strategy);
  if (strategy == "independent") return;  // It does not search.
  if (std::ranges::count(kOptimizers, strategy) == 0) CHECK(result["best_fitness"] > 1.5);
  CHECK(std::abs(result["validation"].get<double>()) < 0.5);
}

TEST_CASE_METHOD(CommandLine, "Several objectives give their whole Pareto front", "[cli][device]") {
  const std::string trade =
      "brood run trade --generations 20 --population 40" + with("portable_plugin") + on_device();
  run(trade + "--out a");
  // Raising x1 helps the first objective, and raising x0 is worth it only once x1 is at its top.
  CHECK(read("a/front.csv") ==
        "x0,x1,f0,f1,f2\n3,3,9,9,-3\n2,3,8,7,-2\n1,3,7,5,-1\n0,3,6,3,0\n0,2,4,2,0\n0,1,2,1,0\n0,0,"
        "0,0,0\n");
  CHECK(run("brood export a") == read("a/front.csv"));
  check_refused(trade + "--strategy ga", "choose nsga2");
}

TEST_CASE_METHOD(CommandLine,
                 "Calls of the fitness function are all counted, and within the budget", "[cli]") {
  const std::string strategy = GENERATE(from_range(names_of("strategy", "reals")));
  const Json result = json("brood run logged --max-evaluations 103" + searching(strategy, 10) +
                           with("host_plugin"));
  INFO(strategy);
  if (strategy == "independent") return;  // It does not search.
  CHECK(result["evaluations"] == lines_of(read("calls.txt")).size());
  // The others start no generation that might not fit.
  CHECK(result["evaluations"] > (std::ranges::count(kOptimizers, strategy) > 0 ? 102 : 93));
  CHECK(result["evaluations"] <= 103);
}

TEST_CASE_METHOD(CommandLine, "A fitness function that throws leaves the checkpoint good",
                 "[cli]") {
  const std::string logged = "brood run logged --population 10" + with("host_plugin");
  run(logged + "--generations 2 --out a");
  write("fail", "");
  const Outcome failed = attempt("brood resume a --generations 4");
  CHECK(failed.status == 1);
  CHECK_THAT(failed.err, mentions("failed in generation 3: the simulator is down"));
  run("rm fail");
  CHECK(digest("brood resume a") == digest(logged + "--generations 4"));
}

TEST_CASE_METHOD(CommandLine, "An environment that throws is named as the cause", "[cli]") {
  const Outcome failed = attempt("brood run control --env broken" + with("host_plugin"));
  CHECK(failed.status == 1);
  CHECK_THAT(failed.err, mentions("the environment failed in an episode: the simulator is down"));
}

TEST_CASE_METHOD(CommandLine, "A plugin with no GPU code is refused there, and auto says why",
                 "[cli][device]") {
  const std::string command = GENERATE("brood run logged --generations 1",
                                       "brood run onemax --mutation idle --generations 1");
  const Outcome automatic = attempt(command + with("host_plugin"));
  CHECK(automatic.status == 0);
  CHECK_THAT(automatic.err, mentions(" on cpu"));
  if (!device().on_gpu()) return;
  CHECK_THAT(automatic.err, mentions("has no GPU code"));
  check_refused(command + with("host_plugin") + on_device(), "has no GPU code");
}

TEST_CASE_METHOD(CommandLine, "A plugin that cannot be used is refused with the reason", "[cli]") {
  check_refused("brood list --plugin absent.so", "absent.so: No such file");
  write("text.so", "not a library");
  check_refused("brood list --plugin text.so", "must be a library");
  check_refused("brood list" + with("brood_framework"), "has no BROOD_PLUGIN");
  check_refused("brood list" + with("stale_plugin"), "built for Brood 0.0.1");
  run("cp \"$BROOD_LIB/libknapsack.so\" copy.so");
  check_refused("brood list --plugin copy.so" + with("knapsack"),
                "already a problem named knapsack");
  check_refused("brood run clashing" + with("host_plugin"), "--seed, which belongs to every run");
  check_refused("brood run sphere --mutation exchange" + with("knapsack"),
                "choose polynomial, gaussian or reset");
  check_refused("brood run onemax --strategy de", "choose ga, mu-plus-lambda, nsga2");
}

TEST_CASE_METHOD(CommandLine, "The library's examples reach their goals", "[cli][device]") {
  CHECK_THAT(run("annealing"), mentions("solved in"));
  CHECK_THAT(run("fit_formulas"), mentions("*exp(-0.3"));
  CHECK_THAT(run("hill_climbing"), mentions("solved in"));
  CHECK_THAT(run("ask_tell"), mentions("slope 3, intercept -2"));
  const std::string line = run("fit_line");
  CHECK_THAT(line, mentions("slope 3, intercept -2"));
  CHECK(run("fit_line") == line);
  // The command reads such a folder, but has no problem to go on with.
  CHECK(run("brood export line").starts_with("x0,x1\n"));
  run("brood report line");
  check_refused("brood resume line", "a problem of its own");
  check_refused("brood eval line", "must give to Champion");
}

}  // namespace
}  // namespace brood::test
