// Whole runs of monte-carlo.
#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

TEST_CASE_METHOD(CommandLine, "Each kind of Monte Carlo control finds a near-optimal policy",
                 "[cli][device]") {
  const std::string flags = GENERATE(
      "", "--visits every", "--exploring-starts false", "--agents 16 --rounds 1000",
      "--sharing async", "--sharing nested-async", "--env CliffWalking-v1", "--env GridMaze-v0");
  INFO(flags);
  const Json result =
      json("brood run monte-carlo --generations 200 --out a " + flags + on_device());
  const double optimum = result["optimal_value"];
  CHECK(result["solved"] == true);
  CHECK(result["policy_value"] >= optimum - 0.0101 * std::abs(optimum));
  CHECK(json("brood eval a" + on_device())["policy_value"] == result["policy_value"]);
}

TEST_CASE_METHOD(CommandLine, "A user's map is solved, drawn and exported", "[cli][device]") {
  write("my.map", "S#G\nF#F\nFFF\n");
  const std::string summary = run("brood run monte-carlo --map my.map --out a" + on_device());
  const std::string arrows = "↓ # G\n↓ # ↑\n→ → ↑\n";
  CHECK_THAT(summary, mentions(arrows));
  CHECK_THAT(summary, mentions("0.95099, and the optimum 0.95099"));
  CHECK(run("brood export a") == arrows);
  const auto lines = lines_of(run("brood export a --format csv"));
  REQUIRE(lines.size() == 10);
  CHECK(lines[0] == "state,action,value");
  CHECK(lines[6] == "5,3,1");
  CHECK(json("brood run monte-carlo --map my.map --slippery --generations 1")["optimal_value"] <
        0.9);
}

TEST_CASE_METHOD(CommandLine, "A policy needs no map file", "[cli]") {
  write("my.map", "S#G\nF#F\nFFF\n");
  const std::string before =
      run("brood run monte-carlo --map my.map --out a >log && brood export a");
  CHECK(run("rm -r my.map a/inputs && brood report a >log && brood export a") == before);
}

TEST_CASE_METHOD(CommandLine, "A champion needs no file that its environment read", "[cli]") {
  write("wage.txt", "3\n");
  const std::string problem =
      GENERATE("monte-carlo --agents 8 --rounds 1", "control", "dqn --steps 50");
  const std::string before = run("brood run " + problem +
                                 " --plugin \"$BROOD_LIB/liblearner_plugin.so\" --env treadmill "
                                 "--wage wage.txt --generations 2 --out a >log && brood export a");
  CHECK(run("rm -r wage.txt a/inputs && brood report a >log && brood export a") == before);
}

TEST_CASE_METHOD(CommandLine, "Gymnasium's names keep Gymnasium's rules on any map", "[cli]") {
  write("lake.map", "SF\nHG\n");
  write("cliff.map", "FFF\nSCG\n");
  const auto rules = [&](const std::string& flags) {
    return run("brood run monte-carlo --agents 8 --rounds 1 --generations 1 --out a --overwrite " +
               flags + " >log && grep -E '^(slippery|max-steps)' a/config.toml");
  };
  CHECK(rules("--env FrozenLake-v1 --map lake.map") == "slippery = true\nmax-steps = 100\n");
  CHECK(rules("--env FrozenLake8x8-v1 --map lake.map") == "slippery = true\nmax-steps = 200\n");
  CHECK(rules("--env CliffWalking-v1 --map cliff.map") == "slippery = false\nmax-steps = 200\n");
  CHECK(rules("--map lake.map") == "slippery = false\nmax-steps = 200\n");
  check_refused("brood run monte-carlo --env FrozenLake-v1 --map cliff.map", "has no cliffs");
  check_refused("brood run monte-carlo --env CliffWalking-v1 --map lake.map", "needs a cliff");
  CHECK(rules("--env FrozenLake-v1 --map cliff.map --slippery false --max-steps 9") ==
        "slippery = false\nmax-steps = 9\n");
}

TEST_CASE_METHOD(CommandLine, "A policy that does not reach the goal has not solved a map",
                 "[cli]") {
  write("long.map", std::string(500, 'F') + "\nS" + std::string(498, 'C') + "G\n");
  const Json stuck =
      json("brood run monte-carlo --map long.map --agents 64 --rounds 1 --generations 3");
  CHECK(stuck["policy_value"] > 1.01 * stuck["optimal_value"].get<double>());
  CHECK(stuck["goal_rate"] == 0);
  CHECK(stuck["optimal_goal_rate"] == 1);
  CHECK(stuck["solved"] == false);

  // The goal is six steps away.
  const std::string lake = "brood run monte-carlo --slippery false --generations 20 --max-steps ";
  CHECK(json(lake + "5")["solved"] == false);
  CHECK(json(lake + "6")["solved"] == true);
}

TEST_CASE_METHOD(CommandLine, "The exact chance of a goal is what episodes show", "[cli]") {
  const Json result = json("brood run monte-carlo --validation-episodes 100000 --generations 100");
  CHECK(std::abs(result["goal_rate"].get<double>() - result["validation"].get<double>()) < 0.006);
  CHECK(std::abs(result["optimal_goal_rate"].get<double>() - 0.7402) < 1e-4);
}

TEST_CASE_METHOD(CommandLine, "A table is the same across a resume", "[cli][device]") {
  const std::string start =
      "brood run monte-carlo --agents 300 --rounds 2 --stop-when-solved false --strategy pbt "
      "--population 4 --epsilon-up-to 0.5 ";
  const Json whole = json(start + "--generations 4 --device cpu --out a");
  run(start + "--generations 2 --out b" + on_device());
  CHECK(json("brood resume b --generations 4" + on_device())["returns"] == whole["returns"]);
  CHECK(run("brood export b --format csv") == run("brood export a --format csv"));
}

TEST_CASE_METHOD(CommandLine, "The largest map works", "[cli][device]") {
  std::string map;
  for (int row = 0; row < 1024; ++row) map += std::string(1024, 'F') + '\n';
  map.front() = 'S';
  map[map.size() - 2] = 'G';
  write("large.map", map);
  const Json result = json(
      "brood run monte-carlo --map large.map --agents 64 --rounds 1 --generations 1 "
      "--validation-episodes 100" +
      on_device());
  CHECK(std::abs(result["optimal_value"].get<double>() / std::pow(0.999, 2045) - 1) < 1e-6);
  CHECK(result["solved"] == false);
}

TEST_CASE_METHOD(CommandLine, "Agents bootstrap after truncation and not after termination",
                 "[cli][device]") {
  const std::string start =
      "brood run monte-carlo --plugin \"$BROOD_LIB/liblearner_plugin.so\" --env treadmill --gamma "
      "0.9 "
      "--epsilon 0.1 --epsilon-halving 0.1 --agents 100 --rounds 2 --generations 100 --recency 8 "
      "--sharing " +
      std::string(GENERATE("sync", "nested-async")) + on_device();
  const auto value_with = [&](const std::string& flags) {
    run(start + flags + " --out a --overwrite");
    const std::string row = lines_of(run("brood export a --format csv")).at(1);
    CHECK(row.starts_with("0,1,"));
    return std::stod(row.substr(4));
  };
  CHECK(std::abs(value_with("") - 10) < 0.05);
  CHECK(value_with("--stops") == 1);

  const Outcome outcome = attempt(start + "--label 1");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("number() must be from 0 to 0"));
  check_refused(start + "--exploring-starts", "any_state()");
}

TEST_CASE_METHOD(CommandLine, "What does not suit Monte Carlo control is refused", "[cli]") {
  write("ragged.map", "SFF\nFG\n");
  check_refused("brood run monte-carlo --map ragged.map", "ragged.map:2: column 3");
  check_refused("brood run monte-carlo --env CartPole-v1", "numbered states");
  check_refused("brood run monte-carlo --gamma 1", "at most 0.9999");
  check_refused("brood run monte-carlo --env GridMaze-v0 --maze-size 8", "must be odd");
  check_refused("brood run control --env FrozenLake-v1", "try monte-carlo");
}

}  // namespace
}  // namespace brood::test
