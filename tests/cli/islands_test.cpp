#include <algorithm>
#include <csignal>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct Islands : CommandLine {
  static std::string islands(const std::string& flags) {
    return search("--islands 4 --migration-interval 3 --overwrite --out a " + flags);
  }
  static std::string on_ranks(int count) {
    // Open MPI leaks, in libraries that it unloads before a sanitizer can name them.
    return fmt::format(
        "mpirun --allow-run-as-root --oversubscribe --mca btl self,vader "
        "-x ASAN_OPTIONS=detect_leaks=0 -n {} ",
        count);
  }

  [[nodiscard]] bool has_mpi() const {
    if (!can_run("mpirun")) return false;
    if (attempt(on_ranks(1) + islands("--dry-run")).err.find("without MPI") == std::string::npos)
      return true;
    skip("brood was built without MPI");
    return false;
  }
};

TEST_CASE_METHOD(Islands, "Islands differ, and each topology moves migrants along its links",
                 "[cli][device]") {
  const auto bytes = [this](const char* topology) {
    return json(islands(fmt::format("--generations 4 --topology '{}'", topology)))
        .value("migration_bytes", 0.0);
  };
  const double ring = bytes("ring");
  CHECK(ring > 0);
  CHECK(bytes("0>1,1>2,2>3,3>0") == ring);
  CHECK(bytes("torus") == 2 * ring);
  CHECK(bytes("0-1, 1-2, 2-3, 3-0") == 2 * ring);
  CHECK(bytes("complete") == 3 * ring);

  const Json apart = json(islands("--generations 9 --migrants 0"));
  CHECK(apart["evaluations"] == 4 * 9 * 64);
  CHECK(apart["population_digest"] != json(islands("--generations 9"))["population_digest"]);
  CHECK(digest(search("--generations 9 --islands 1 --migrants 3")) ==
        digest(search("--generations 9")));
}

TEST_CASE_METHOD(Islands, "Migrants are the best, and spread", "[cli][device]") {
  // Nothing varies, so selection and migration alone decide what the islands come to.
  const std::string command =
      "brood run sphere --strategy ga --population 8 --crossover-rate 0 --mutation-rate 0 "
      "--islands 5 "
      "--migrants 1 --migration-interval 10 --overwrite --out a" +
      on_device();
  const auto spread = [&](const std::string& flags) {
    run(command + flags);
    return std::stod(run("tail -n 1 a/history.csv | cut -d , -f 6"));
  };
  CHECK(spread("--generations 60") < 1e-9);
  CHECK(spread("--generations 30") > 1e-3);
  CHECK(spread("--generations 60 --migrants 0") > 1e-3);
}

TEST_CASE_METHOD(Islands, "Islands resume from the middle of an epoch, and keep to their limits",
                 "[cli][device]") {
  const std::string whole = digest(islands("--generations 14"));
  run(islands(GENERATE("--generations 6", "--generations 7")));
  CHECK(digest("brood resume a --generations 14 --device cpu") == whole);

  CHECK(json(islands("--max-evaluations 1300"))["evaluations"] == 1280);
  CHECK(json(islands("--patience 6 --crossover-rate 0 --mutation-rate 0"))["stop_reason"] ==
        "patience");
  CHECK(json(islands("--time-limit 0"))["stop_reason"] == "time_limit");
  CHECK(json(islands("--bits 6 --population 1000 --stop-when-solved true"))["solved"] == true);
  CHECK(json("brood eval a")["solved"] == true);
}

TEST_CASE_METHOD(Islands, "Faulty islands are refused", "[cli]") {
  check_refused(islands("--topology star"), "ring, torus, complete");
  check_refused(islands("--topology 0-4"), "from 0 to 3");
  check_refused(islands("--topology 0-1,2-3"), "does not connect island 2");
  check_refused(islands("--topology complete --migrants 22"), "whole --population");
  check_refused(islands("--islands 4096 --population 100000 --max-size 1023"),
                "--islands 4096 needs");
  check_refused(search("--migrants 3"), "the island model");
  check_refused("brood run sphere --strategy openai-es --islands 2", "takes no --islands");
}

TEST_CASE_METHOD(Islands, "The number of ranks changes nothing", "[cli][device][mpi]") {
  if (!has_mpi()) return;
  std::string table = "x,y\n";
  for (int x = 0; x < 40; ++x) table += fmt::format("{},{}\n", x, x * x % 17);
  write("t.csv", table);
  const std::string command = fmt::format(
      "brood run {} --islands 4 --topology torus --migration-interval 2 --population 24 "
      "--overwrite --out a{}",
      GENERATE("parity --bits 7", "zdt1", "regression --data t.csv --target y",
               "monte-carlo --strategy pbt --agents 64 --rounds 1 --epsilon-up-to 0.5"),
      on_device());
  CAPTURE(command);
  const Json alone = json(command + "--generations 8");
  const std::string champion = run("brood export a");
  const std::string rows = history("a");

  run(on_ranks(3) + command + "--generations 4");
  const Outcome resumed = attempt(on_ranks(2) + "brood resume a --generations 8 --json");
  REQUIRE(resumed.status == 0);
  const Json shared = Json::parse(resumed.out);
  for (const char* key :
       {"population_digest", "evaluations", "best_fitness", "validation", "migration_bytes"})
    CHECK(shared[key] == alone[key]);
  CHECK(run("brood export a") == champion);
  CHECK(history("a") == rows);
  CHECK(resumed.err.find("ranks") == resumed.err.rfind("ranks"));
}

TEST_CASE_METHOD(Islands, "When a rank dies the job fails, and resumes to the same result",
                 "[cli][device][mpi]") {
  if (!has_mpi()) return;
  const std::string whole = digest(islands("--generations 900"));
  run("rm -r a");
  // Rank 1 is killed as soon as there is a checkpoint.
  write("rank", R"(if [ "$OMPI_COMM_WORLD_RANK" = 1 ]; then
      (until [ -e a/checkpoint.brood ]; do sleep 0.01; done; kill -KILL $$) &
    fi
    exec "$@")");
  CHECK(attempt(on_ranks(2) + "sh rank " + islands("--generations 900 --checkpoint-every 0"))
            .status != 0);
  CHECK_FALSE(has("a/result.json"));
  run("flock a true");
  CHECK(digest(on_ranks(3) + "brood resume a --checkpoint-every 60") == whole);
}

TEST_CASE_METHOD(Islands, "A signal to the launcher leaves a checkpoint, and no worker",
                 "[cli][mpi]") {
  if (!has_mpi()) return;
  write(
      "worker.sh",
      "while read x; do [ -e slow ] && flock -s busy sh -c 'touch hung; sleep 600'; echo $x; done");
  const std::string problem =
      " external --command 'sh worker.sh' --size 1 --lower 0 --upper 1 --workers 1 --generations "
      "1e6 --out a";
  const bool study = GENERATE(false, true);
  const std::string folder = study ? "a/setting-1/seed-1/" : "a/";
  const Outcome outcome = interrupt(
      on_ranks(2) + (study ? "brood study --seeds 2" : "brood run --islands 2") + problem, SIGTERM,
      [&] {
        if (has(folder + "history.csv") && lines_of(read(folder + "history.csv")).size() > 1)
          write("slow", "");
        return has("hung");
      });
  CAPTURE(study, outcome.err);
  CHECK(outcome.status != 0);
  run("flock --wait 100 busy true");
  CHECK(has(folder + "checkpoint.brood"));
  CHECK(has(folder + "champion.brood"));
}

TEST_CASE_METHOD(Islands, "Ranks share a study, and report a fault once", "[cli][mpi]") {
  if (!has_mpi()) return;
  const std::string study =
      "brood study onemax --generations 9 --seeds 3 --vary islands=1,2 --out ";
  run(study + "alone && " + on_ranks(2) + study + "shared");
  CHECK(run("cut -d , -f 1-11 shared/runs.csv") == run("cut -d , -f 1-11 alone/runs.csv"));

  const Outcome refused = attempt(on_ranks(3) + islands("--islands 2"));
  CHECK(refused.status == 2);
  CHECK(std::ranges::count(lines_of(refused.err), "brood: 3 ranks need as many --islands, not 2") ==
        1);

  const std::string one = "brood run onemax --islands 2 --out unlike --population ";
  CHECK_THAT(attempt(on_ranks(1) + one + "16 : -n 1 " + one + "32").err,
             mentions("populations of 16 and of 32"));
}

}  // namespace
}  // namespace brood::test
