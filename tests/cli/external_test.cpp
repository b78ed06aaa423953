#include <csignal>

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

TEST_CASE_METHOD(Workers, "A command that never works ends the run with the reason", "[cli]") {
  check_refused(external("x=hello", "--quiet"), "it answered 'hello'");
  check_refused(external("", "--lower 2"), "lower bound (2) must not exceed");
}

TEST_CASE_METHOD(Workers, "A genome longer than a pipe holds gets through", "[cli]") {
  CHECK(json(external("", "--size 20000 --population 2 --generations 1"))["failures"] == 0);
}

TEST_CASE_METHOD(Workers, "A signal ends a run in the middle of a batch, and nothing is lost",
                 "[cli]") {
  const std::string strategy =
      "--workers 1 --strategy " + std::string(GENERATE("ga", "de", "sep-cma-es"));
  const Outcome stopped = interrupt(external(kHangAtCall50, strategy + " --timeout 600 --out a"),
                                    SIGTERM, [&] { return has("hung"); });
  CHECK(stopped.status == 143);
  CHECK(Json::parse(read("a/result.json"))["generations"] == 2);
  CHECK(digest("brood resume a --generations 4") ==
        digest(external("", strategy + " --generations 4")));
}

TEST_CASE_METHOD(Workers, "A signal during the last validation still gives its status", "[cli]") {
  const Outcome stopped = interrupt(
      external(kHangAtCall50, "--workers 1 --noisy --generations 1 --timeout 600 --out a"), SIGTERM,
      [&] { return has("hung"); });
  CHECK(stopped.status == 143);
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
