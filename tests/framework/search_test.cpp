// The loop, held to the faults that users of other frameworks report.
#include <algorithm>
#include <cmath>

#include <brood/vectors.hpp>
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

/// Runs the test once for each of methods().
Settings any_method(Settings settings, bool few = false) {
  Settings method = GENERATE_COPY(from_range(methods(few || briefly())));
  settings = configured(settings);
  settings.merge(method);
  settings.emplace("population", "50");
  return settings;
}

std::vector<double> fitness_of(const Population& population) {
  return download(population.context(), population.fitness().flat());
}

/// Checks the latest statistics of a search that maximises against its population.
void check_statistics(const Search& search) {
  std::vector<double> valid = fitness_of(search.population());
  const std::size_t invalid = std::erase_if(valid, [](double x) { return std::isnan(x); });
  const auto count = static_cast<double>(valid.size());
  double sum = 0;
  double squares = 0;
  for (const double value : valid) sum += value;
  for (const double value : valid) squares += std::pow(value - sum / count, 2);
  double nodes = 0;
  for (const std::uint32_t size : download(device(), search.population().sizes())) nodes += size;

  const Statistics& latest = search.progress().latest;
  CHECK(latest.invalid == invalid);
  CHECK(latest.best == std::ranges::max(valid));
  CHECK(std::abs(latest.mean - sum / count) < 1e-9);
  CHECK(std::abs(latest.deviation - std::sqrt(squares / count)) < 1e-9);
  CHECK(latest.mean_size == nodes / static_cast<double>(search.population().size()));
}

void check_nobody_is_lost(Settings settings, std::size_t size) {
  CAPTURE(describe(settings), size);
  settings["population"] = std::to_string(size);
  Search search(device(), registry(), "toy", settings);
  search.run(generations(2));
  REQUIRE(search.population().size() == size);
  CHECK(search.progress().evaluations == 2 * size);
  check_statistics(search);
  // A slot that nothing wrote to has size 0.
  CHECK(std::ranges::min(download(device(), search.population().sizes())) > 0);
}

TEST_CASE("A setting that nothing takes is refused, with the nearest name", "[framework]") {
  const Task task{.space = Reals{2}};
  CHECK_REFUSED("no option 'populaton'; did you mean population?",
                Search(cpu(), registry(), task, {{"populaton", "32"}}));
  CHECK_REFUSED("did you mean size?", Search(cpu(), registry(), "sphere", {{"sise", "3"}}));
  CHECK_REFUSED("is an option of the strategy de, which this run does not use",
                Search(cpu(), registry(), task, {{"de-weight", "1"}}));
}

TEST_CASE("Genes are never read as another type", "[framework]") {
  Search search(cpu(), registry(), Task{.space = Reals{2}});
  CHECK_REFUSED("those of Reals are doubles", search.ask().genomes<float>());
}

TEST_CASE("Infinite fitness ranks, and stays out of the mean", "[framework][device]") {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  Search search(device(), registry(), Task{.space = Reals{2}},
                {{"strategy", "ga"}, {"population", "4"}});
  search.ask();
  search.tell(std::vector{-kEndless, 1.0, 3.0, -kEndless});
  CHECK(search.progress().latest.best == 3);
  CHECK(search.progress().latest.mean == 2);
  CHECK(search.progress().latest.deviation == 1);
  search.ask();
  search.tell(std::vector{-kEndless, kEndless, -kEndless, -kEndless});
  CHECK(search.progress().best_fitness == kEndless);
  CHECK(search.progress().latest.mean == kEndless);
  CHECK(search.progress().latest.deviation == 0);
  constexpr double kMax = std::numeric_limits<double>::max();
  search.ask();
  search.tell(std::vector{kMax, 0.0, 0.0, kMax});
  CHECK(search.progress().latest.mean == kMax / 2);
  CHECK(search.progress().latest.deviation == kMax / 2);
}

TEST_CASE("Odd population sizes lose nobody", "[framework][device]") {
  const Settings settings = any_method({{"elites", "1"}});
  for (const std::size_t size : {2, 7, 101}) check_nobody_is_lost(settings, size);
  if (!briefly()) check_nobody_is_lost(settings, 1025);
}

TEST_CASE("A very large population loses nobody", "[framework][device][large]") {
  const Settings settings =
      any_method({{"lexicase-pool", "2"}, {"lexicase-cases", "4"}, {"size", "7"}}, true);
  if (strategy_of(settings) == "sms-emoa") return;  // It takes 10,000 at most.
  check_nobody_is_lost(settings, briefly() ? 100'003 : 1'000'003);
}

TEST_CASE("Asking ahead gives the candidates of asking later, and spares the population",
          "[framework][device]") {
  const Settings settings{{"population", "50"}, {"elites", GENERATE("0", "1", "3")}};
  const Search search(device(), registry(), "toy", settings);
  Assembly assembly(device(), registry(), settings);
  std::string name = "ga";
  auto& strategy = assembly.make<Strategy>(name, search.task().space);
  strategy.setup(device(), search.task(), assembly);
  const auto scored = [&](Step step) {
    search.problem().evaluate(strategy.candidates(), step);
    return strategy.candidates().digest();
  };
  strategy.ask({1, 1});
  const std::uint64_t first = scored({1, 1});
  strategy.tell({1, 1});

  const std::vector<double> fitness = fitness_of(strategy.population());
  const std::vector best{
      static_cast<std::uint32_t>(std::ranges::max_element(fitness) - fitness.begin())};
  REQUIRE(strategy.ask_ahead({1, 2}, Buffer<std::uint32_t>(device(), best).span()));
  const std::uint64_t ahead = scored({1, 2});
  CHECK(strategy.population().digest() == first);
  strategy.ask({1, 2});
  CHECK(scored({1, 2}) == ahead);
}

TEST_CASE("A run that is stopped and goes on, many times, ends as one on the CPU",
          "[framework][device]") {
  const Settings settings{{"population", "50"}, {"seed", "1"}};
  Search search(device(), registry(), "toy", settings);
  Limits limits = generations(60);
  std::uint64_t pause = 0;
  const auto paused = [&] { return search.progress().generation >= pause; };
  for (pause = 7; search.run(limits, {}, paused) == StopReason::interrupted; pause += 7)
    CHECK(search.population().digest() == digest_after(cpu(), settings, pause));
  CHECK(search.population().digest() == digest_after(cpu(), settings, 60));
}

TEST_CASE("NaN is counted, and is never champion", "[framework][device]") {
  const Settings settings = any_method({{"landscape", "holes"}});
  INFO(describe(settings));
  Search search(device(), registry(), "toy", settings);
  std::uint64_t invalid = 0;
  search.run(generations(5), [&](const Progress& progress) {
    invalid += progress.latest.invalid;
    check_statistics(search);
    CHECK(fitness_of(*search.champion()).front() == progress.best_fitness);
  });
  if (strategy_of(settings) == "ga") CHECK(invalid > 0);  // Others may let none survive.
}

TEST_CASE("With nothing but NaN there is no champion, and no target is met",
          "[framework][device]") {
  Search search(device(), registry(), "toy", any_method({{"landscape", "void"}}));
  CHECK(search.run({.generations = 3, .target_fitness = -1e9}) == StopReason::generations);
  CHECK(search.champion() == nullptr);
  CHECK(search.progress().latest.invalid == 50);
}

TEST_CASE("The elite is never lost", "[framework][device]") {
  Settings settings = any_method({{"variation", "both"},
                                  {"crossover-rate", "1"},
                                  {"mutation-rate", "1"},
                                  {"parsimony", "0.5"},
                                  {"landscape", "holes"}});
  const bool minimize = GENERATE(false, true);
  const std::size_t elites = GENERATE(1, 3);
  // These keep a distribution and no individuals, or no elite.
  if (strategy_of(settings).ends_with("-es") || strategy_of(settings) == "demes") return;
  // It prefers a small individual to a copy of the best.
  if (strategy_of(settings) == "size-pareto" && elites > 1) return;
  CAPTURE(describe(settings), minimize, elites);
  settings["minimize"] = minimize ? "true" : "false";
  settings["elites"] = std::to_string(elites);

  Search search(device(), registry(), "toy", configured(settings));
  std::vector<double> earlier(elites, kNoMerit);
  search.run(generations(8), [&](const Progress& progress) {
    std::vector<double> merit = fitness_of(search.population());
    for (double& value : merit) value = std::isnan(value) ? kNoMerit : (minimize ? -value : value);
    std::ranges::sort(merit, std::greater());
    for (std::size_t i = 0; i < elites; ++i) CHECK(merit[i] >= earlier[i]);
    CHECK(std::abs(progress.best_fitness) == std::abs(merit[0]));
    earlier = merit;
  });
}

TEST_CASE("A lucky score keeps neither an elite's place nor the title", "[framework][device]") {
  const Settings settings = any_method({{"landscape", "noise"}, {"elites", "10"}});
  INFO(describe(settings));
  Search search(device(), registry(), "toy", settings);
  std::vector<double> bests;
  search.run(generations(12), [&](const Progress& progress) {
    CHECK(progress.best_fitness == progress.latest.best);
    bests.push_back(progress.latest.best);
  });
  CHECK(!std::ranges::is_sorted(bests));
}

TEST_CASE("Every evaluation is counted, and the budget is kept", "[framework][device]") {
  Search search(device(), registry(), "toy", any_method({{"population", "100"}}));
  CHECK(search.run({.max_evaluations = 1003}) == StopReason::max_evaluations);
  CHECK(search.progress().evaluations == 1000);
  CHECK(search.problem().counters().work.at("calls") == 1000);
}

TEST_CASE("Only the seed decides a run: not the device, nor the threads", "[framework][device]") {
  Settings settings = any_method({{"population", briefly() ? "31" : "301"}, {"seed", "7"}});
  settings["landscape"] = GENERATE("noise", "flat");
  INFO(describe(settings));
  const std::uint64_t digest = digest_after(device(), settings, 4);
  for (const int threads : {1, 2, 7}) {
    Context context("cpu", threads);
    CHECK(digest_after(context, settings, 4) == digest);
  }
  settings["seed"] = "8";
  CHECK(digest_after(cpu(), settings, 4) != digest);
}

TEST_CASE("A resumed search takes the same course, on either device", "[framework][device]") {
  Settings settings = any_method({});
  settings["landscape"] = GENERATE("holes", "noise");
  INFO(describe(settings));
  Search whole(cpu(), registry(), "toy", settings);
  whole.run(generations(9));

  Archive archive;
  std::uint64_t reached = 0;
  for (Context* context : {&device(), &cpu(), &device()}) {
    Search part(*context, registry(), "toy", settings);
    if (reached > 0) part.load(archive);
    part.run(generations(reached += 3));
    part.save(archive);
  }
  Search resumed(device(), registry(), "toy", settings);
  resumed.load(archive);
  CHECK(resumed.population().digest() == whole.population().digest());
  CHECK(resumed.champion()->digest() == whole.champion()->digest());
  CHECK(resumed.progress().evaluations == whole.progress().evaluations);
  CHECK(resumed.progress().latest.mean == whole.progress().latest.mean);
}

TEST_CASE("Stagnation ends a search, and a checkpoint does not renew its patience",
          "[framework][device]") {
  const Settings settings = any_method({{"landscape", "flat"}});
  Search first(device(), registry(), "toy", settings);
  first.run(generations(3));
  Archive archive;
  first.save(archive);
  Search second(device(), registry(), "toy", settings);
  second.load(archive);
  CHECK(second.run({.generations = 100, .patience = 5}) == StopReason::patience);
  CHECK(second.progress().generation == 6);
}

TEST_CASE("A caller that asks and tells gets the same run as the loop", "[framework][device]") {
  const Settings settings = any_method({}, true);
  INFO(describe(settings));
  Search looped(device(), registry(), "toy", settings);
  Search driven(device(), registry(), looped.task(), settings);
  CHECK_REFUSED("ask()", driven.tell({}));
  for (std::uint64_t generation = 1; generation <= 4; ++generation) {
    Population& candidates = driven.ask();
    looped.problem().evaluate(candidates, {1, generation});
    CHECK_REFUSED("values, not 1", driven.tell(std::vector{1.0}));
    driven.tell(fitness_of(candidates));
  }
  looped.run(generations(4));
  CHECK(driven.population().digest() == looped.population().digest());
  CHECK(driven.progress().best_fitness == looped.progress().best_fitness);
}

TEST_CASE("A target is read in the problem's direction", "[framework]") {
  const auto reason = [](const char* minimize, double target) {
    Search search(cpu(), registry(), "toy", {{"population", "9"}, {"minimize", minimize}});
    return search.run({.generations = 3, .target_fitness = target});
  };
  CHECK(reason("false", -1) == StopReason::target_fitness);
  CHECK(reason("false", 2) == StopReason::generations);
  CHECK(reason("true", -1) == StopReason::generations);
  CHECK(reason("true", 2) == StopReason::target_fitness);
}

TEST_CASE("A search that has no time, or is interrupted, still has one generation to show",
          "[framework]") {
  Search search(cpu(), registry(), "toy", {{"population", "9"}});
  CHECK(search.run({.time_limit = 0}) == StopReason::time_limit);
  CHECK(search.run({}, {}, [] { return true; }) == StopReason::interrupted);
  CHECK(search.progress().generation == 1);
}

TEST_CASE("A population that cannot fit is refused before it is allocated", "[framework][device]") {
  Settings settings = any_method({{"population", "1e9"}, {"size", "16383"}});
  Context context(device().device());
  CHECK_THAT(refusal([&] { Search(context, registry(), "toy", settings); }),
             mentions("population of 1000000000 needs") && mentions("free"));
  CHECK(context.peak_bytes() < 100'000'000);
}

TEST_CASE("Settings that make no sense, alone or together, are refused", "[framework]") {
  const auto start = [](const Settings& settings) { Search(cpu(), registry(), "toy", settings); };
  CHECK_REFUSED("--population", start({{"population", "0"}}));
  CHECK_REFUSED("--mutation-rate", start({{"mutation-rate", "80"}}));
  CHECK_REFUSED("--elites", start({{"population", "5"}, {"elites", "5"}}));
  CHECK_REFUSED("weight", start({{"mutation", "point:0"}}));
  CHECK_REFUSED("did you mean hoist", start({{"mutation", "point,hoyst:2"}}));
  CHECK_REFUSED("--init-min-depth", start({{"init-min-depth", "5"}, {"init-max-depth", "4"}}));
  CHECK_REFUSED(
      "add up",
      start({{"variation", "either"}, {"crossover-rate", "0.7"}, {"mutation-rate", "0.7"}}));
}

}  // namespace
}  // namespace brood::test
