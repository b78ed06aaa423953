// Whole runs of dqn in fixed point.
#include <brood/internal/files.hpp>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

constexpr std::string_view kBrief =
    "brood run dqn --steps 40 --warmup 30 --replay-size 50 --batch 5 --target-every 7 --episodes "
    "2 ";

TEST_CASE_METHOD(CommandLine, "The integer model solves CartPole within 300 episodes",
                 "[cli][device]") {
  if (briefly()) return;
  const Json result =
      json("brood run dqn --arithmetic fixed --max-episodes 300 --out a" + on_device());
  CHECK(result["solved"] == true);
  CHECK(result["training_episodes"] <= 300);
  CHECK(run("brood export a/champion.brood --format rtl") ==
        detail::read_file(source_folder() / "hardware/cartpole/brood_parameters.svh"));
}

TEST_CASE_METHOD(CommandLine, "Fixed point gives the same bits on any device, and across a resume",
                 "[cli][device]") {
  const std::string flags = GENERATE(
      "--population 35 --sweep learning-rate,n-step,value-fraction,weight-fraction=5:12",
      "--strategy pbt --population 5 --env Acrobot-v1 --sweep weight-fraction,value-integer=3:6",
      "--env Maze-v0 --act-every 3 --train-every 2 --loss squared --double false");
  INFO(flags);
  const std::string start = std::string(kBrief) + "--arithmetic fixed --seed 1 " + flags;
  const Json whole = json(start + " --generations 4 --out a" + on_device());
  run(start + " --generations 2 --device cpu --threads 3 --out b");
  CHECK(json("brood resume b --generations 4 --device cpu")["population_digest"] ==
        whole["population_digest"]);
  CHECK(read("b/individuals.csv") == read("a/individuals.csv"));
}

TEST_CASE_METHOD(CommandLine, "Numbers beyond a format are counted", "[cli]") {
  const std::string start =
      std::string(kBrief) +
      "--arithmetic fixed --env Acrobot-v1 --generations 3 --overwrite --out a ";
  CHECK(json(start)["saturations"] == 0);
  CHECK(json(start + "--value-integer 2")["saturations"] > 0);
}

TEST_CASE_METHOD(CommandLine, "What does not suit fixed point is refused", "[cli]") {
  const std::string start = "brood run dqn --arithmetic fixed ";
  check_refused(start + "--network in-8:tanh-out", "all are relu");
  check_refused(start + "--network in-out", "at least one hidden layer");
  check_refused(start + "--clip-norm 1", "no --clip-norm");
  check_refused(start + "--weight-fraction 15", "up to 18 bits, not 19");
  check_refused(start + "--sweep value-fraction=4:11", "up to 18 bits, not 19");
  check_refused(start + "--learning-rate 0", "too small");
  check_refused(start + "--learning-rate 1 --value-fraction 2", "too large");
  check_refused("brood run dqn --value-fraction 4", "needs --arithmetic fixed");
  check_refused("brood run dqn --sweep value-fraction", "not 'value-fraction'");
}

#ifdef BROOD_HAS_VERILATOR
TEST_CASE_METHOD(CommandLine, "The hardware exports what the integer model does, across a resume",
                 "[hardware]") {
  const std::string flags = GENERATE("",
                                     "--strategy pbt --population 3 --env Acrobot-v1 --sweep "
                                     "weight-fraction,value-integer=3:6 --act-every 2",
                                     "--env Maze-v0 --network in-3:relu-out --train-every 20 "
                                     "--replay-size 4 --steps 12 --warmup 2");
  INFO(flags);
  const std::string start =
      (flags.find("Maze") == std::string::npos ? std::string(kBrief) : "brood run dqn --batch 2 ") +
      "--seed 1 " + flags;
  const Json model = json(start + " --arithmetic fixed --generations 3 --out a");
  run(start + " --arithmetic rtl --generations 2 --out b");
  const Json hardware = json("brood resume b --generations 3");
  CHECK(run("brood export b") == run("brood export a"));
  CHECK(read("b/individuals.csv") == read("a/individuals.csv"));
  CHECK(hardware["saturations"] == model["saturations"]);
  CHECK(hardware["cycles"] >= hardware["cycles_per_update"]);
  CHECK(!model.contains("cycles"));
}

TEST_CASE_METHOD(CommandLine, "A run that does not fit the simulated hardware is refused",
                 "[hardware]") {
  check_refused("brood run dqn --arithmetic rtl --network in-300:relu-out --replay-size 200000",
                "Hidden = 300, not 256; ReplaySteps = 200000, not 131072");
}

TEST_CASE_METHOD(CommandLine, "Exported parameters pass Verilator's lint", "[hardware]") {
  const std::string network =
      GENERATE("in-1:relu-out --batch 1 --replay-size 1", "in-40:relu-3:relu-out --env Maze-v0");
  run("brood run dqn --arithmetic fixed --generations 1 --steps 1 --out a --network " + network);
  run("brood export a --format rtl --output brood_parameters.svh");
  CHECK(run("rtl=$BROOD_SOURCE_DIR/hardware/rtl; verilator --lint-only -Wall -I. --top-module "
            "brood_dqn "
            "\"$rtl\"/brood.sv \"$rtl\"/brood_*.sv 2>&1 | grep ^% || true")
            .empty());
}
#endif

}  // namespace
}  // namespace brood::test
