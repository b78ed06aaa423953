#include <algorithm>
#include <csignal>
#include <set>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

constexpr const char* kHangAtCall50 =
    "echo >>calls; if [ \"$(wc -l <calls)\" = 50 ]; then touch hung; sleep 600; fi";

/// Workers in the shell, whose fitness is the first variable.
struct Workers : CommandLine {
  /// `before` runs ahead of each answer.
  [[nodiscard]] std::string external(const std::string& before, const std::string& flags) const {
    write("worker.sh", "while read -r x rest; do\n" + before + "\necho \"$x\"\ndone\n");
    return "brood run external --command 'sh worker.sh' --size 2 --lower -1 --upper 1 --population "
           "20 " +
           flags;
  }
};

TEST_CASE_METHOD(Workers, "Workers are long-lived, and their number changes nothing", "[cli]") {
  const Json one = json(external("echo $$ >>calls", "--generations 5 --workers 1 --minimize"));
  CHECK(one["evaluations"] == lines_of(read("calls")).size());
  CHECK(run("sort -u calls | wc -l") == "1\n");
  CHECK(one["failures"] == 0);
  CHECK(one["best_fitness"] < 0);
  CHECK(digest(external("", "--generations 5 --workers 3 --minimize")) ==
        one["population_digest"].get<std::string>());
}

TEST_CASE_METHOD(Workers, "A worker that fails once is replaced, retried and counted", "[cli]") {
  const std::string fault =
      GENERATE("sleep 60", "exit 3", "kill -9 $$", "x=oops", "x=$(printf '1\\n2')");
  INFO(fault);
  const std::string flags = "--generations 3 --workers 2 --timeout 2";
  const Json result =
      json(external("if mkdir once 2>/dev/null; then " + fault + "; fi", flags + " --out a"));
  CHECK(result["failures"] == 1);
  CHECK(result["failed_genomes"] == 0);
  CHECK(json("brood resume a --generations 4")["failures"] == 1);
  CHECK(digest(external("", flags)) == result["population_digest"].get<std::string>());
}

TEST_CASE_METHOD(Workers, "A genome that always fails is never champion", "[cli]") {
  const Json result =
      json(external("case $x in -*) exit;; esac", "--generations 3 --minimize --retries 1"));
  CHECK(result["failed_genomes"] > 0);
  CHECK(result["failures"] == 2 * result["failed_genomes"].get<int>());
  CHECK(result["best_fitness"] >= 0);
}

TEST_CASE_METHOD(Workers, "A command that does not work fails after a few tries, with the cause",
                 "[cli]") {
  const auto check = [&](const std::string& command, const std::string& cause, int most_tries) {
    CAPTURE(command);
    const Outcome outcome = attempt("rm -f calls; " + command + " --workers 1");
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.err, mentions(cause));
    CHECK(std::stoi(run("wc -l <calls")) <= most_tries);
  };
  check(external("echo >>calls; x=hello", ""), "it answered 'hello'", 8);
  check(external("echo >>calls; exit", "--time-limit 100"), "it ended", 8);
  check(external("echo >>calls; sleep 600", "--timeout 0.5"), "no answer in 0.5 s", 3);
  check(external("echo >>calls; [ $(wc -l <calls) -gt 40 ] && exit", ""), "has stopped working",
        50);
  check(external("echo >>calls; [ $(wc -l <calls) -gt 3 ] && sleep 600", "--timeout 0.5"),
        "has stopped working", 8);
  // Into a pipe, sed holds its output back.
  const std::string buffered = "--command 'echo >>calls; sed s/.*/1/' ";
  check(external("", buffered + "--timeout 1"), "flush", 1);
  check(external("", buffered + "--time-limit 1"), "flush", 1);
  check_refused(external("", "--lower 2"), "lower bound (2) must not exceed");
}

TEST_CASE_METHOD(Workers, "A stray line ends the run, and no result is written", "[cli]") {
  // In the middle of a batch, at its end, and at the end of the run.
  const int call = GENERATE(7, 20, 40);
  const std::string stray =
      fmt::format("echo >>calls; if [ $(wc -l <calls) = {} ]; then echo 777; sleep 0.3; fi", call);
  const std::string command = external(stray, "--workers 1 --generations 2 --out a ");
  const bool reads_ahead = GENERATE(false, true);
  CAPTURE(call, reads_ahead);
  const Outcome outcome = attempt(command + (reads_ahead ? "--command 'cat | sh worker.sh'" : ""));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("stray line"));
  if (!reads_ahead) CHECK_THAT(outcome.err, mentions("'777'"));
  CHECK_FALSE(has("a/champion.brood"));
  CHECK_FALSE(has("a/result.json"));
}

TEST_CASE_METHOD(Workers, "A run does not end on an answer that may be a stray line", "[cli]") {
  const std::string flags = GENERATE("--time-limit 1", "--population 3 --generations 1");
  const Outcome outcome =
      attempt(external("echo >>calls; if [ $(wc -l <calls) = 3 ]; then echo 777; sleep 3; fi",
                       "--workers 1 " + flags));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, mentions("'777'"));
}

TEST_CASE_METHOD(Workers, "A worker may miss the end of its input", "[cli]") {
  const std::string command =
      GENERATE("while :; do read x; echo 1; done", "while :; do read x && echo 1; done");
  CHECK(json(external(
            "", "--generations 1 --timeout 1e6 --command '" + command + "'"))["best_fitness"] == 1);
}

TEST_CASE_METHOD(Workers, "Bounds reach the worker and the export as doubles", "[cli]") {
  using Bounds = std::pair<std::string, std::string>;
  const auto [lower, upper] = GENERATE(values<Bounds>({{"0", "1.5707963267948966"},
                                                       {"0", "0.99999999"},
                                                       {"1420405700", "1420405800"},
                                                       {"1e-300", "3e-300"}}));
  const std::string strategy = GENERATE("ga", "de", "sep-cma-es");
  run(external("echo $x >>calls",
               fmt::format("--size 1 --lower {} --upper {} --strategy {} --target-fitness {} "
                           "--generations 200 --out a",
                           lower, upper, strategy, upper)));
  std::set<double> asked;
  for (const std::string& line : lines_of(read("calls"))) asked.insert(std::stod(line));
  CHECK(asked.size() > 10);
  CHECK(*asked.begin() >= std::stod(lower));
  CHECK(*asked.rbegin() == std::stod(upper));
  CHECK(run("brood export a") == "x0\n" + upper + "\n");
}

TEST_CASE_METHOD(Workers, "Infinite fitness ranks, and leaves the statistics readable", "[cli]") {
  const std::string flags = GENERATE("", "--islands 2");
  const std::string command =
      external("case $x in -*) x=inf;; esac", "--generations 3 --overwrite --out a " + flags);
  CHECK(json(command + " --minimize")["best_fitness"] < 1);
  CHECK_THAT(read("a/history.csv"), !mentions("nan") && !mentions("inf"));
  CHECK(json(command)["best_fitness"] == "inf");
  CHECK_THAT(read("a/history.csv"), !mentions("nan"));
  run("brood report a");
}

TEST_CASE_METHOD(Workers, "A time limit ends a batch, whose finished part counts", "[cli]") {
  const std::string hang = "echo $x >>calls; if [ $(wc -l <calls) = 6 ]; then sleep 600; fi";
  const Json result = json(external(hang, "--workers 1 --timeout 600 --time-limit 2 --out a"));
  CHECK(result["stop_reason"] == "time_limit");
  CHECK(result["evaluations"] == 5);
  const std::string best = lines_of(run("head -5 calls | sort -g | tail -1")).at(0);
  CHECK(result["best_fitness"] == std::stod(best));
  CHECK_THAT(run("brood export a"), mentions(best + ","));
}

TEST_CASE_METHOD(Workers, "A run that ends before any fitness says why, and leaves no worker",
                 "[cli]") {
  const int signal = GENERATE(SIGTERM, SIGHUP, SIGKILL);
  const Outcome outcome =
      interrupt(external("flock busy sh -c 'touch hung; sleep 600'", "--workers 1 --out a"), signal,
                [&] { return has("hung"); });
  CHECK(outcome.status == -signal);
  if (signal != SIGKILL)
    CHECK_THAT(outcome.out, mentions("interrupted before") && !mentions("NaN"));
  run("flock --wait 100 busy true");
  static_cast<void>(external("", ""));
  CHECK(json("brood resume a --generations 1")["evaluations"] == 20);
}

TEST_CASE_METHOD(Workers, "A noisy run's summary leads with the validation, and shows the point",
                 "[cli]") {
  const std::vector<std::string> summary =
      lines_of(run(external("", "--noisy --generations 2 --out a")));
  CHECK(summary.at(0).starts_with("validation"));
  std::string point = lines_of(run("brood export a")).at(1);
  std::ranges::replace(point, ',', ' ');
  CHECK(summary.at(1) == "best point  " + point);

  const Json small = json(
      "brood run external --command cat --size 1 --lower 0 --upper 1 --noisy --max-evaluations 40");
  CHECK(small["evaluations"] <= 40);
  CHECK(small["validation"] > 0);
  CHECK(small["failures"] == 0);
}

TEST_CASE_METHOD(Workers, "A genome longer than a pipe holds gets through", "[cli]") {
  CHECK(json(external("", "--size 20000 --population 2 --generations 1"))["failures"] == 0);
}

TEST_CASE_METHOD(Workers, "A signal ends a run in the middle of a batch, and nothing is lost",
                 "[cli]") {
  const std::string strategy =
      "--workers 1 --strategy " + std::string(GENERATE("ga", "ga --max-trials 0", "de", "cma-es"));
  const Outcome stopped = interrupt(external(kHangAtCall50, strategy + " --timeout 600 --out a"),
                                    SIGTERM, [&] { return has("hung"); });
  CHECK(stopped.status == -SIGTERM);
  const Json cut = Json::parse(read("a/result.json"));
  CHECK(cut["evaluations"] == 49);
  const Json resumed = json("brood resume a --generations 5");
  CHECK(std::stoi(run("wc -l <calls")) == resumed["evaluations"].get<int>() + 1);
  const Json whole = json(external("", strategy + " --generations 5"));
  CHECK(resumed["evaluations"] == whole["evaluations"]);
  CHECK(resumed["population_digest"] == whole["population_digest"]);
  CHECK(resumed["best_fitness"] == whole["best_fitness"]);
}

TEST_CASE_METHOD(Workers, "A signal during the last validation still gives its status", "[cli]") {
  const Outcome stopped = interrupt(
      external(kHangAtCall50, "--workers 1 --noisy --generations 1 --timeout 600 --out a"), SIGTERM,
      [&] { return has("hung"); });
  CHECK(stopped.status == -SIGTERM);
  CHECK(Json::parse(read("a/result.json"))["validation"].is_null());
}

TEST_CASE_METHOD(Workers, "The example worker finds its optimum", "[tools]") {
  if (!can_run("python3")) return;
  const Json result =
      json(R"(brood run external --command "python3 '$BROOD_SOURCE_DIR/examples/worker.py'" )"
           "--size 3 --lower -5 --upper 5 --minimize --strategy sep-cma-es --target-fitness 1e-6");
  CHECK(result["stop_reason"] == "target_fitness");
}

}  // namespace
}  // namespace brood::test
