// Runs of every family outlive kills and full disks.
#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <random>

#include "support/catch.hpp"
#include "support/command_line.hpp"
#include "support/stored_runs.hpp"

namespace brood::test {
namespace {

using Clock = std::chrono::steady_clock;

struct Survivor : CommandLine {
  /// All of a finished run but its times.
  [[nodiscard]] std::string outcome_in(const std::string& folder) const {
    const Json result = Json::parse(read(folder + "/result.json"));
    std::string text = history(folder) + run("brood export " + folder);
    for (const char* key : {"population_digest", "evaluations", "best_fitness", "validation"})
      text += fmt::format("{} {}\n", key, result.value(key, Json()).dump());
    return text;
  }
};

TEST_CASE_METHOD(Survivor, "A run that is killed at random moments ends as an unbroken one",
                 "[survival]") {
  const int wanted = briefly() ? 5 : 100;
  const std::filesystem::path family = GENERATE(from_range(stored_runs()));
  CAPTURE(family);
  const std::string start =
      fmt::format("brood run --config '{}/config.toml' --generations 12 --overwrite --quiet{}",
                  family.string(), on_device() + consent_to(family));
  const std::string saving = start + "--checkpoint-every 0 --out a";
  run(start + "--out whole");
  const std::string whole = outcome_in("whole");
  const Clock::time_point began = Clock::now();
  run(saving);
  // The longest wait only spreads the moments over a run. No check depends on it.
  const Clock::duration length = Clock::now() - began;

  std::mt19937 random(1);
  std::uniform_int_distribution<Clock::rep> wait(0, length.count());
  for (int kills = 0; kills < wanted;) {
    run(kills % 2 == 0 ? "rm -r a; mkdir a" : "rm -r a");
    Outcome outcome{.status = -SIGKILL, .out = {}, .err = {}};
    for (; outcome.status == -SIGKILL; kills += outcome.status == -SIGKILL ? 1 : 0) {
      const Clock::time_point moment =
          kills < wanted ? Clock::now() + Clock::duration(wait(random)) : Clock::time_point::max();
      outcome = interrupt(has("a/config.toml") ? "brood resume a" : saving, SIGKILL,
                          [&] { return Clock::now() >= moment; });
    }
    CAPTURE(kills, outcome.err);
    REQUIRE(outcome.status == 0);
    REQUIRE(outcome_in("a") == whole);
  }
}

TEST_CASE_METHOD(Survivor, "A run that fills its disk goes on elsewhere", "[disk]") {
  const std::string on_small_disk =
      "mkdir -p disk; unshare --map-root-user --mount sh -c 'mount -t tmpfs -o size={}k none disk "
      "&& {}'";
  if (attempt(fmt::format(fmt::runtime(on_small_disk), 4, "true")).status != 0) {
    skip("this user may not mount a file system of its own");
    return;
  }
  // Each size fails in another write.
  const int kilobytes = GENERATE(12, 16, 24, 48);
  const std::string flags = "--generations 600 --quiet --out ";
  const std::string filling = search(flags + "disk/a --checkpoint-every 0");
  const Outcome outcome = attempt(fmt::format(fmt::runtime(on_small_disk), kilobytes,
                                              filling + "; s=$?; cp -r disk/a .; exit $s"));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("No space left"));
  run("brood resume a --checkpoint-every 60");
  run(search(flags + "whole"));
  CHECK(outcome_in("a") == outcome_in("whole"));
}

}  // namespace
}  // namespace brood::test
