// Runs, champions and studies as objects.
#include <brood/run.hpp>

#include <functional>
#include <stdexcept>

#include <brood/champion.hpp>
#include <brood/study.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

double distance_from(double centre, std::span<const double> x) {
  return (x[0] - centre) * (x[0] - centre) + x[1] * x[1];
}

/// It has no default constructor, and cannot be copied to a GPU.
template <class Function>
struct Minimized {
  static constexpr auto direction = Direction::minimize;
  Function function;

  static Reals space() { return {2, -5, 5}; }
  [[nodiscard]] double fitness(std::span<const double> x) const { return function(x); }
};

auto bowl_at(double centre) {
  auto function = [kept = std::vector{centre}](std::span<const double> x) {
    return distance_from(kept[0], x);
  };
  return Minimized<decltype(function)>{function};
}

const Task kBowlTask{.space = Reals{2, -5, 5}, .objectives = {Direction::minimize}};

/// Scores up to `most` batches as bowl_at(1) would, and returns the genomes that it scored.
std::size_t answer(Run& run, int most = 1000) {
  std::size_t scored = 0;
  for (const Population* asked = nullptr; most-- > 0 && (asked = run.ask()) != nullptr;) {
    const std::vector<double> genes = download(asked->context(), asked->genomes<double>().flat());
    std::vector<double> fitness(asked->size());
    for (std::size_t i = 0; i < fitness.size(); ++i)
      fitness[i] = distance_from(1, rows(std::span(genes), 2)[i]);
    run.tell(fitness);
    scored += fitness.size();
  }
  return scored;
}

TEST_CASE("A run without a folder shows its trials to its observer", "[experiment]") {
  std::vector<std::uint64_t> numbers;
  const auto trial = [&](std::uint64_t number, std::span<const std::byte> genome,
                         std::span<const double> fitness) {
    numbers.push_back(number);
    CHECK(fitness[0] == distance_from(1, {reinterpret_cast<const double*>(genome.data()), 2}));
  };
  Context context("cpu", 1);
  Run run(context, bowl_at(1),
          {.limits = {.max_evaluations = 100},
           .settings = {{"max-trials", "1000"}},
           .observer = {.trial = trial}});
  run.finish();
  CHECK(numbers.size() == 100);
  for (std::size_t i = 0; i < numbers.size(); ++i) CHECK(numbers[i] == i + 1);
}

TEST_CASE_METHOD(Sandbox, "An object's run has limits, a checkpoint, a champion and a report",
                 "[experiment][device]") {
  const Settings settings{{"population", "20"}, {"islands", GENERATE("1", "3")}};
  // It takes the GPU if there is one, and must then leave it.
  Context context;
  const Result whole =
      Run(context, bowl_at(1), {.limits = {.generations = 30}, .settings = settings}).finish();
  CHECK(whole.stop_reason == StopReason::generations);
  CHECK(whole.origin.device == "cpu");
  CHECK(whole.folder.empty());

  Run(context, bowl_at(1),
      {.out = *this / "a", .limits = {.generations = 12}, .settings = settings})
      .finish();
  CHECK_REFUSED("already holds a run", Run(context, bowl_at(1), {.out = *this / "a"}).finish());
  CHECK_REFUSED(
      "was made with population = 20",
      Run(context, bowl_at(1),
          {.out = *this / "a", .if_exists = IfExists::resume, .settings = {{"population", "9"}}}));
  Run resumed(context, bowl_at(1),
              {.out = *this / "a", .if_exists = IfExists::resume, .limits = {.generations = 30}});
  const Result result = resumed.finish();
  CHECK(result.population_digest == whole.population_digest);
  CHECK(result.to_json() == read("a/result.json"));
  CHECK(distance_from(1, resumed.best()) == result.progress.best_fitness);
  CHECK(resumed.report() == *this / "a/report.html");
  CHECK_THAT(read("a/report.html"), mentions("Genes"));

  Registry none;
  CHECK(std::stod(lines_of(Champion(context, none, *this / "a").export_as()).at(1)) ==
        resumed.best()[0]);
}

TEST_CASE_METHOD(Sandbox, "A run tells its observer, and stops on its token",
                 "[experiment][device]") {
  std::stop_source stop;
  std::vector<std::string> notes;
  const Observer observer{[&](const Progress& progress) {
                            if (progress.generation == 7) stop.request_stop();
                          },
                          [&](const std::string& line) { notes.push_back(line); }};
  const Result result = Run(device(), "onemax",
                            {.out = *this / "a",
                             .observer = observer,
                             .stop = stop.get_token(),
                             .registry = &registry()})
                            .finish();
  CHECK(result.stop_reason == StopReason::interrupted);
  CHECK(result.progress.generation == 7);
  CHECK(notes.at(0).starts_with("onemax on " + device().device()));
  CHECK(has("a/checkpoint.brood"));
}

TEST_CASE_METHOD(Sandbox, "Ask and tell take the course of any run, across a resume",
                 "[experiment][device]") {
  const Settings settings{{"population", "20"}, {"strategy", GENERATE("ga", "de", "sep-cma-es")}};
  const Limits limits{.max_evaluations = 210};
  const Result whole = Run(cpu(), bowl_at(1), {.limits = limits, .settings = settings}).finish();

  const RunOptions options{
      .out = *this / "a", .if_exists = IfExists::resume, .limits = limits, .settings = settings};
  std::size_t scored = 0;
  {
    Run first(device(), kBowlTask, options);
    CHECK_REFUSED("needs an ask()", first.tell({}));
    scored += answer(first, 4);
    if (GENERATE(false, true)) {
      REQUIRE(first.ask() != nullptr);
      CHECK_REFUSED("needs 20 values, not 1", first.tell(std::vector{1.0}));
    }
  }
  Run second(device(), kBowlTask, options);
  scored += answer(second);
  const Result result = second.finish();
  CHECK(scored == 200);
  CHECK(result.stop_reason == StopReason::max_evaluations);
  CHECK(result.population_digest == whole.population_digest);
  CHECK(distance_from(1, second.best()) == whole.progress.best_fitness);
}

TEST_CASE("The caller of a noisy task is asked to validate its champion", "[experiment][device]") {
  Task task = kBowlTask;
  task.noisy = true;
  Run run(device(), task, {.limits = {.generations = 3}, .settings = {{"population", "10"}}});
  CHECK(answer(run) == 130);
  const Result result = run.finish();
  CHECK(result.progress.evaluations == 130);
  const Verdict verdict = result.verdict.value_or(Verdict());
  CHECK(verdict.held_out);
  CHECK(std::abs(verdict.fitness - distance_from(1, run.best())) < 1e-12);
}

TEST_CASE_METHOD(Sandbox, "What fails in a run is thrown to its caller", "[experiment]") {
  const auto failing = [](std::span<const double> /*x*/) -> double {
    throw std::runtime_error("no licence");
  };
  CHECK_THROWS_WITH(Run(cpu(), Minimized<decltype(failing)>{failing}).finish(),
                    mentions("no licence"));
  CHECK_REFUSED("did you mean population?",
                Run(cpu(), bowl_at(0), {.settings = {{"populaton", "9"}}}));
  CHECK_REFUSED("agree with the Context",
                Run(cpu(), bowl_at(0), {.settings = {{"device", "cuda"}}}));
  CHECK_REFUSED("option of the command", Run(cpu(), bowl_at(0), {.settings = {{"out", "a"}}}));
  Run failed(cpu(), Minimized<decltype(failing)>{failing});
  CHECK_THROWS_WITH(failed.finish(), mentions("no licence"));
  CHECK_THROWS_WITH(failed.finish(), mentions("has failed"));
  CHECK_REFUSED("takes no ask()", Run(cpu(), bowl_at(0)).ask());

  write("a/history.csv", "");
  Run asking(cpu(), kBowlTask, {.out = *this / "a"});
  CHECK_REFUSED("already holds", asking.ask());
}

class Greeting final : public Model {
 public:
  [[nodiscard]] std::vector<std::string> formats() const override { return {"text"}; }
  std::string export_as(std::string_view /*format*/) override { return "a model of its own"; }
};

class Flat final : public Problem {
 public:
  Task setup(Context& /*context*/, Assembly& /*assembly*/) override { return kBowlTask; }
  void evaluate(Population& candidates, Step /*step*/) override {
    std::ranges::fill(candidates.fitness().flat(), 3);
  }
  bool review(const Population& /*champion*/, Step /*step*/, const ShouldStop& /*stop*/) override {
    return true;
  }
  std::unique_ptr<Model> model(const Population& /*champion*/, const Archive* /*stored*/) override {
    return std::make_unique<Greeting>();
  }
};

TEST_CASE_METHOD(Sandbox, "A class of one's own keeps its model in a champion and a report",
                 "[experiment]") {
  const auto flat = [] { return std::make_unique<Flat>(); };
  Run first(cpu(), flat, {.out = *this / "a", .limits = generations(3)});
  first.finish();
  first.report();
  CHECK_THAT(read("a/report.html"), mentions("a model of its own"));
  Registry own = registry();
  Champion champion(cpu(), own, *this / "a", flat);
  CHECK(champion.export_as() == "a model of its own");
  CHECK(champion.evaluate().verdict.fitness == 3);
  CHECK_REFUSED("must give to Champion", Champion(cpu(), own, *this / "a").export_as());

  Run second(cpu(), flat,
             {.out = *this / "a", .if_exists = IfExists::resume, .limits = {.generations = 9}});
  CHECK(second.finish().stop_reason == StopReason::solved);
}

/// Has a `size`, as onemax does.
struct Fill {
  using Space = Bits;
  int size = 2;

  void options(Options& options) { options.add("size", size, "leading bits to set").range(0, 8); }
  void mutate(Rng& /*rng*/, const Bits& /*space*/, BitSpan bits) const {
    for (int k = 0; k < size; ++k) bits.set(k, true);
  }
};

TEST_CASE_METHOD(Sandbox, "Two components may each have an option of one name", "[experiment]") {
  Registry own = registry();
  own.mutation<Fill>("fill");
  const auto config_with = [&](Settings settings) {
    settings.insert({{"mutation", "fill"}, {"population", "8"}});
    Run first(cpu(), "onemax",
              {.out = *this / "a",
               .if_exists = IfExists::overwrite,
               .limits = generations(2),
               .settings = settings,
               .registry = &own});
    first.finish();
    Run second(cpu(), "onemax",
               {.out = *this / "a", .if_exists = IfExists::resume, .registry = &own});
    CHECK(second.config() == first.config());
    return first.config();
  };
  CHECK_THAT(config_with({}), mentions("\"fill.size\" = 2\n"));
  CHECK_THAT(config_with({{"onemax.size", "50"}}),
             mentions("\"onemax.size\" = 50\n") && mentions("\"fill.size\" = 2\n"));
  CHECK_THAT(config_with({{"size", "50"}, {"fill.size", "3"}}),
             mentions("\"onemax.size\" = 50\n") && mentions("\"fill.size\" = 3\n"));
  CHECK_THAT(config_with({{"size", "8"}}), mentions("\nsize = 8\n"));
  CHECK_REFUSED("--onemax.size or --fill.size sets one", config_with({{"size", "50"}}));
  CHECK_REFUSED("does not use", config_with({{"rastrigin.size", "5"}}));
}

TEST_CASE_METHOD(Sandbox, "A study runs in the caller's process, and goes on from its folder",
                 "[experiment]") {
  StudyOptions options{
      .out = *this / "s",
      .settings = {
          {"device", "cpu"}, {"generations", "3"}, {"seeds", "2"}, {"vary", "population=10,20"}}};
  std::stop_source stop;
  int ended = 0;
  options.stop = stop.get_token();
  options.observer.note = [&](const std::string& line) {
    if (line.starts_with("setting-") && ++ended == 2) stop.request_stop();
  };
  CHECK_THAT(Study(registry(), "onemax", options).finish().json, mentions("unfinished"));
  CHECK(ended == 2);

  options.stop = {};
  const StudyResult result = Study(registry(), "onemax", options).finish();
  CHECK(ended == 4);
  CHECK_FALSE(result.some_failed);
  CHECK(result.json == read("s/study.json"));
  CHECK_THAT(result.json, !mentions("unfinished"));
}

}  // namespace
}  // namespace brood::test
