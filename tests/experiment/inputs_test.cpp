// Tables, truth tables and maps that a program builds in memory.
#include <brood/inputs.hpp>

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include <brood/champion.hpp>
#include <brood/run.hpp>
#include <brood/study.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using Texts = Table::Texts;

/// Its last row looks like a total.
Table measurements(double offset = 0) {
  Table::Numbers x;
  Table::Numbers y;
  Texts kinds;
  for (int k = 1; k <= 40; ++k) {
    x.push_back(1.125 * k);
    y.push_back(offset + 3 * x.back());
    kinds.emplace_back(k <= 20 ? "low, \"very\"" : "high");
  }
  x.push_back(1.125 * 820);
  y.push_back(offset + 3 * x.back());
  kinds.emplace_back("high");
  return {{"kind", kinds}, {"x (m)", x}, {"y", y}};
}

class InMemory : public Sandbox {
 protected:
  /// Runs some generations, and checks that the command goes on from the folder as the object
  /// would.
  std::unique_ptr<Run> finished(const std::string& problem, const Settings& settings,
                                std::uint64_t count = 30) {
    auto whole = std::make_unique<Run>(
        cpu(), problem,
        RunOptions{.limits = generations(count), .settings = settings, .registry = &registry()});
    const Result result = whole->finish();
    Run(cpu(), problem,
        {.out = *this / "a",
         .limits = generations(2),
         .settings = settings,
         .registry = &registry()})
        .finish();
    run("brood resume a --device cpu --generations " + std::to_string(count));
    CHECK(run("brood export a") == whole->model().export_as(whole->model().formats().front()));
    CHECK_THAT(read("a/result.json"), mentions(fmt::format("{:016x}", result.population_digest)));
    return whole;
  }
};

TEST_CASE_METHOD(InMemory, "A formula is found for a table in memory", "[experiment]") {
  const Settings settings{
      {"data", measurements()}, {"target", "y"}, {"ignore", "kind"}, {"population", "64"}};
  const auto done = finished("regression", settings, 4);
  CHECK(done->model().predict(Table{{"x (m)", Table::Numbers{2, INFINITY, -1}}}) ==
        Texts{"6", "", "-3"});
  CHECK(done->model().score(measurements(), {}).solved);
  CHECK_FALSE(done->model().score(measurements(1), {}).solved);

  CHECK_REFUSED("was made with data", Run(cpu(), "regression",
                                          {.out = *this / "a",
                                           .if_exists = IfExists::resume,
                                           .settings = {{"data", measurements(1)}},
                                           .registry = &registry()}));
  CHECK_REFUSED("column 1 ('kind')",
                Run(cpu(), "regression",
                    {.settings = {{"data", measurements()}, {"target", "y"}, {"prepare", "false"}},
                     .registry = &registry()}));
}

TEST_CASE_METHOD(InMemory, "A classifier's model loads from its champion alone", "[experiment]") {
  finished("classify", {{"data", measurements()}, {"target", "kind"}, {"ignore", "y"}});
  // Whatever else lies there is no concern of its.
  run("mv a/champion.brood .; rm -r a; mkdir inputs; echo 1 >inputs/data.csv; echo 'title = 1' "
      ">config.toml");
  Registry own = registry();
  Champion champion(cpu(), own, *this / "champion.brood");
  CHECK(champion.model().predict(Table{{"x (m)", Table::Numbers{1, 900}}}) ==
        Texts{"low, \"very\"", "high"});
}

TEST_CASE_METHOD(InMemory, "A circuit is found for a truth table in memory", "[experiment]") {
  TruthTable majority({"a", "b", "c"}, {"most"});
  majority.fill([](std::uint64_t bits) { return std::popcount(bits) >= 2 ? 1 : 0; });
  const auto done =
      finished("circuit", {{"table", majority}, {"population", "2"}, {"sweeps", "8"}});
  CHECK(done->model()
            .score(TruthTable({"c", "b", "a"}, {"most"}).add("11-", "1").add("-00", "0"), {})
            .solved);
  CHECK_FALSE(
      done->model().score(TruthTable({"a", "b", "c"}, {"most"}).add("1--", "1"), {}).solved);
}

TEST_CASE_METHOD(InMemory, "A policy is found for a map in memory", "[experiment]") {
  const auto done = finished("monte-carlo", {{"map", Map({"SH", "FG"})}, {"rounds", "1"}}, 4);
  CHECK(done->model().export_as("text") == "↓ H\n→ G\n");
}

TEST_CASE_METHOD(InMemory, "A study keeps a table that was in memory", "[experiment]") {
  const StudyOptions options{.out = *this / "s",
                             .settings = {{"data", measurements()},
                                          {"target", "y"},
                                          {"ignore", "kind"},
                                          {"device", "cpu"},
                                          {"population", "64"},
                                          {"generations", "2"},
                                          {"seeds", "1"}}};
  const StudyResult result = Study(registry(), "regression", options).finish();
  CHECK_FALSE(result.some_failed);
  CHECK(Study(registry(), "regression", options).finish().json == result.json);
  CHECK(read("s/setting-1/seed-1/inputs/data.csv") == measurements().text());
}

TEST_CASE("Data in memory is checked as it is built", "[experiment]") {
  const Table::Numbers two{1, 2};
  CHECK_REFUSED("'b' has 1 rows", Table{{"a", two}, {"b", Texts{"x"}}});
  CHECK_REFUSED("name of its own", Table{{"a", two}, {"a", two}});
  CHECK_REFUSED("a column and a row", Table{{"a", Texts()}});
  CHECK_REFUSED("one word", TruthTable({"a b"}, {"y"}));
  CHECK_REFUSED("'012' must be 2", TruthTable({"a", "b"}, {"y"}).add("012", "1"));
  CHECK_REFUSED("takes a file", Search(cpu(), registry(), "tsp", {{"data", Map({"SG"})}}));
  CHECK_REFUSED("--strategy must be",
                Search(cpu(), registry(), "onemax", {{"strategy", Map({"SG"})}}));
}

}  // namespace
}  // namespace brood::test
