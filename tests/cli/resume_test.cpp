// Whatever stops a run, it goes on as if nothing had.
#include <csignal>

#include <brood/archive.hpp>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct Resumable : CommandLine {
  /// Far more generations than a test waits for.
  const std::string endless = search("--generations 1e9 --out a");

  [[nodiscard]] std::uint64_t saved_generation() const {
    return Archive::read(*this / "a/checkpoint.brood").get<std::uint64_t>("generation");
  }

  /// Checks that resuming folder `a` gives what one run from the start does.
  void check_resumes(const std::string& resume_flags = "",
                     const std::string& search_flags = "") const {
    const std::string total = " --generations " + std::to_string(saved_generation() + 10);
    CHECK(digest("brood resume a " + resume_flags + total) ==
          digest(search(search_flags + " --out whole" + total)));
    CHECK(history("a") == history("whole"));
    CHECK(run("brood export a") == run("brood export whole"));
  }
};

TEST_CASE_METHOD(Resumable, "Ten generations and ten more are twenty, on either device",
                 "[cli][device]") {
  SECTION("onto the CPU") {
    run(search("--generations 10 --out a"));
    check_resumes("--device cpu --threads 3");
  }
  SECTION("from the CPU") {
    run(search("--generations 10 --out a --device cpu --threads 1"));
    check_resumes("--device " + device().device());
  }
}

TEST_CASE_METHOD(Resumable, "A run dies of a stop signal, after its checkpoint and result",
                 "[cli][device]") {
  const int signal = GENERATE(SIGINT, SIGTERM, SIGHUP);
  const Outcome outcome = interrupt(endless, signal, [&] { return has("a/history.csv"); });
  REQUIRE(outcome.status == -signal);
  CHECK(Json::parse(read("a/result.json")).at("stop_reason").get<std::string>() == "interrupted");
  check_resumes();
}

TEST_CASE_METHOD(Resumable, "SIGKILL during a save leaves the checkpoint before it", "[cli]") {
  const std::string draft = GENERATE("a/checkpoint.brood.partial", "a/champion.brood.partial");
  const Outcome outcome = interrupt(endless + " --checkpoint-every 0", SIGKILL,
                                    [&] { return has("a/champion.brood") && has(draft); });
  REQUIRE(outcome.status == -SIGKILL);
  check_resumes("--checkpoint-every 60");
}

TEST_CASE_METHOD(Resumable, "A run that was killed before any checkpoint starts again", "[cli]") {
  REQUIRE(interrupt(endless, SIGKILL, [&] { return has("a/history.csv"); }).status == -SIGKILL);
  CHECK(digest("brood resume a --generations 5") == digest(search("--generations 5 --out whole")));
  CHECK(history("a") == history("whole"));
}

TEST_CASE_METHOD(Resumable, "A folder resumes from the moment that it is there", "[cli]") {
  const std::string tour =
      "brood run tsp --data \"$BROOD_SOURCE_DIR/examples/grid.tsp\" --device cpu ";
  REQUIRE(interrupt(tour + "--generations 1e9 --out a", SIGKILL, [&] { return has("a"); }).status ==
          -SIGKILL);
  const std::string whole = digest(tour + "--generations 5");
  CHECK(digest("brood resume a --generations 5") == whole);

  // What a kill leaves in a folder that was there before, ahead of the config.
  run("mkdir -p b/.partial b/inputs && touch b/inputs/data.tsp");
  CHECK(digest(tour + "--generations 5 --out b") == whole);
  CHECK_FALSE(has("b/.partial"));
}

TEST_CASE_METHOD(CommandLine, "A long generation of networks or learners is cut short, and resumed",
                 "[cli]") {
  const std::string problem = GENERATE("control --env Acrobot-v1 --population 1500",
                                       "dqn --population 2 --steps 8000 --train-every 1");
  if (briefly()) return;
  const std::string command =
      "brood run " + problem + " --stop-when-solved false --device cpu --threads 1 ";
  run(command + "--time-limit 0 --out a");
  CHECK_FALSE(run("brood export a").empty());
  run("brood resume a --generations 1");
  run(fmt::format("brood resume a --time-limit {}",
                  Json::parse(read("a/result.json"))["seconds"].get<double>() + 0.1));
  const Json whole = json(command + "--generations 2");
  const Json resumed = json("brood resume a --generations 2");
  CHECK(resumed["population_digest"] == whole["population_digest"]);
  CHECK(resumed["evaluations"] == whole["evaluations"]);
}

TEST_CASE_METHOD(Resumable, "A full disk is a failure that leaves the last checkpoint", "[cli]") {
  run(search("--population 2000 --generations 2 --out a"));
  const std::string checkpoint = read("a/checkpoint.brood");
  // Eight blocks hold the config and the history, but not a checkpoint.
  const Outcome outcome = attempt("ulimit -f 8; brood resume a --generations 5");
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("cannot write a/checkpoint.brood"));
  CHECK((read("a/checkpoint.brood") == checkpoint));
  CHECK(!has("a/checkpoint.brood.partial"));
  check_resumes("", "--population 2000");
}

TEST_CASE_METHOD(Resumable, "Two processes cannot share a folder", "[cli]") {
  Outcome second;
  const Outcome first = interrupt(endless, SIGTERM, [&] {
    if (!has("a/history.csv")) return false;
    second = Sandbox().attempt("brood resume '" + (*this / "a").string() + "' --generations 1");
    return true;
  });
  CHECK(first.status == -SIGTERM);
  CHECK(second.status == 2);
  CHECK_THAT(second.err, mentions("another process"));
}

TEST_CASE_METHOD(Resumable, "A resume that is refused changes nothing", "[cli]") {
  run(search("--generations 3 --out a"));
  std::string checkpoint = read("a/checkpoint.brood");
  std::string flags;
  std::string cause = "checkpoint.brood";
  SECTION("a flipped bit") {
    checkpoint[checkpoint.size() / 2] ^= 1;
    write("a/checkpoint.brood", checkpoint);
  }
  SECTION("half a checkpoint") {
    write("a/checkpoint.brood", checkpoint.substr(0, checkpoint.size() / 2));
  }
  SECTION("no checkpoint") { run("rm a/checkpoint.brood"); }
  SECTION("an edited config") {
    run("sed -i 's/^seed = 3/seed = 4/' a/config.toml");
    cause = "seed = 3";
  }
  SECTION("a flag that would change the search") {
    flags = cause = "--population";
    flags += " 9";
  }
  const std::string before = run("cksum a/*");
  check_refused("brood resume a --generations 6 " + flags, cause);
  CHECK(run("cksum a/*") == before);
}

TEST_CASE_METHOD(CommandLine, "A new budget replaces the whole old one", "[cli]") {
  run(search("--generations 2 --out a"));
  CHECK(json("brood resume a --max-evaluations 320")["generations"] == 5);
  check_refused("brood export a --output a/config.toml", "one of the run's own files");
}

TEST_CASE_METHOD(CommandLine, "A run without checkpoints keeps its champion", "[cli]") {
  run(search("--generations 2 --checkpoint false --out a"));
  CHECK(!has("a/checkpoint.brood"));
  CHECK(!run("brood export a").empty());
  check_refused("brood resume a", "--checkpoint false");
}

}  // namespace
}  // namespace brood::test
