// Whole runs of control, bitwise and reversi.
#include <csignal>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

TEST_CASE_METHOD(CommandLine, "A run on networks is the same across devices, threads and a resume",
                 "[cli][device]") {
  const std::string problem =
      GENERATE("control --env Acrobot-v1 --episodes 1", "control --env Pendulum-v1 --strategy de",
               "control --network in-h=8:sign/byte-out/byte,h~h/sign --crossover weighted",
               "bitwise --size 7", "reversi --games 2 --validation-games 100");
  INFO(problem);
  const std::string start = "brood run " + problem + " --population 21 --stop-when-solved false";
  const Json whole = json(start + " --generations 4 --device cpu --threads 1");
  run(start + " --generations 2 --out a" + on_device());
  const Json resumed = json("brood resume a --generations 4 --threads 7" + on_device());
  CHECK(resumed["population_digest"] == whole["population_digest"]);
  CHECK(resumed["evidence"] == whole["evidence"]);
}

TEST_CASE_METHOD(CommandLine, "CartPole is solved by floats, by signs, and by each strategy",
                 "[cli][device]") {
  const std::string flags =
      GENERATE("", "--network in-16:sign/byte-out/byte", "--env CartPoleNoVel-v1", "--strategy de",
               "--strategy openai-es", "--strategy sep-cma-es", "--strategy mu-plus-lambda");
  INFO(flags);
  const Json result = json("brood run control --generations 300 --out a " + flags + on_device());
  CHECK(result["solved"] == true);
  CHECK(result["validation"] >= 475);
  CHECK(json("brood eval a --seed 77" + on_device())["validation"] >= 475);
}

TEST_CASE_METHOD(CommandLine, "A champion goes on improving past the threshold", "[cli]") {
  const std::string start = "brood run control --env MountainCarContinuous-v0 --device cpu ";
  const Json first = json(start);
  const Json later = json(start + "--stop-when-solved false --generations 150");
  CHECK(first["solved"] == true);
  CHECK(later["solved"] == true);
  CHECK(later["validation"] > first["validation"].get<double>() + 0.2);
}

TEST_CASE_METHOD(CommandLine, "The rate counts the search's steps and not the validation's",
                 "[cli][device]") {
  const Json result =
      json("brood run control --env Pendulum-v1 --population 7 --episodes 3 --generations 2" +
           on_device());
  const double steps =
      result["throughput"]["env_steps"].get<double>() * result["seconds"].get<double>();
  CHECK(std::lround(steps) == 2 * 7 * 3 * 200);
}

TEST_CASE_METHOD(CommandLine, "A signal ends a long trial of the champion", "[cli]") {
  const std::string problem =
      GENERATE("control --validation-episodes 1e7", "bitwise --size 256 --population 2");
  const Outcome outcome =
      interrupt("brood run " + problem + " --generations 1 --device cpu --out a", SIGTERM,
                [&] { return has("a/history.csv"); });
  CHECK(outcome.status == -SIGTERM);
  CHECK(Json::parse(read("a/result.json"))["validation"].is_null());
}

TEST_CASE_METHOD(CommandLine, "Without velocities, a network needs its memory", "[cli]") {
  const Json result = json(
      "brood run control --env CartPoleNoVel-v1 --network in-8-out "
      "--generations 50 --device cpu");
  CHECK(result["validation"] < 200);
  CHECK(result["solved"] == false);
}

TEST_CASE_METHOD(CommandLine, "An ONNX policy keeps its score in Gymnasium", "[tools]") {
  if (!can_import("gymnasium, onnx, onnxruntime")) return;
  const auto [name, tolerance] =
      GENERATE(table<std::string, double>({{"CartPole-v1", 20},
                                           {"CartPoleNoVel-v1", 20},
                                           {"Acrobot-v1", 15},
                                           {"MountainCar-v0", 8},
                                           {"MountainCarContinuous-v0", 2},
                                           {"Pendulum-v1", 100}}));
  INFO(name);
  const Json result = json("brood run control --generations 60 --device cpu --out a --env " + name);
  run("brood export a --format onnx --output a.onnx");
  const double score = std::stod(run(
      "python3 -B \"$BROOD_SOURCE_DIR/tests/judges/gymnasium_score.py\" a.onnx " + name + " 30"));
  CHECK(std::abs(score - result["validation"].get<double>()) < tolerance);
}

TEST_CASE_METHOD(CommandLine, "A plugin's environment is listed, configured and solved",
                 "[cli][device]") {
  const std::string plugin = " --plugin \"$BROOD_LIB/libknapsack.so\" ";
  CHECK_THAT(run("brood list" + plugin), mentions("lander"));
  CHECK_THAT(run("brood help lander" + plugin), mentions("--gusts"));
  const std::string start = "brood run control --env lander --generations 200" + plugin;
  const Json result = json(start + "--gusts 0.5 --out a" + on_device());
  CHECK(result["solved"] == true);
  CHECK(digest("brood run --config a/config.toml --device cpu --threads 1") ==
        result["population_digest"].get<std::string>());
  CHECK(digest(start + "--gusts 0" + on_device()) !=
        result["population_digest"].get<std::string>());
  CHECK_THAT(run("brood export a"), mentions("#define BROOD_INPUTS 2"));
}

TEST_CASE_METHOD(CommandLine, "Episodes keep their random numbers when a GPU packs them",
                 "[cli][device]") {
  const std::string start =
      "brood run control --env lander --plugin \"$BROOD_LIB/libknapsack.so\" --seed 1 "
      "--population 2000 --episodes 20 --generations 2 --stop-when-solved false";
  CHECK(digest(start + on_device()) == digest(start + " --device cpu --threads 1"));
}

TEST_CASE_METHOD(CommandLine, "A bitwise champion computes its operation", "[tools]") {
  if (!can_run("cc")) return;
  const auto [operation, symbol] =
      GENERATE(table<std::string, std::string>({{"and", "&"}, {"or", "|"}, {"xor", "^"}}));
  CHECK(json("brood run bitwise --size 2 --device cpu --out a --operation " + operation)["solved"]);
  run("brood export a --output network.c");
  write("main.c", R"(#include "network.c"
    int main(void) {
      for (int n = 0; n < 16; ++n) {
        float in[4] = {n & 1, n >> 1 & 1, n >> 2 & 1, n >> 3}, out[2];
        brood_network(in, out);
        if ((out[0] > 0) + 2 * (out[1] > 0) != (n % 4 OPERATION n / 4)) return 1;
      }
    })");
  run("cc '-DOPERATION=" + symbol + "' main.c");
  CHECK(attempt("./a.out").status == 0);
}

TEST_CASE_METHOD(CommandLine, "What does not suit a network's problem is refused", "[cli]") {
  check_refused("brood run control --env Cartpole-v1", "did you mean CartPole-v1?");
  check_refused("brood run control --network 5-16-2", "must be 4");
  check_refused("brood run control --network in-8/byte-out --strategy de", "choose ga");
  check_refused("brood run control --validation-episodes 99", "from 100");
  check_refused("brood run control --episodes 1e6 --population 1e6", "needs");
  check_refused("brood run reversi --network in-h=2~h-out", "no previous step");
  run("brood run bitwise --generations 1 --out a");
  write("t.csv", "x\n1\n");
  check_refused("brood predict a --data t.csv", "makes no predictions");
}

}  // namespace
}  // namespace brood::test
