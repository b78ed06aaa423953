// The strategies whose generations vary in size: what they promise, and what they find.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <functional>
#include <memory>
#include <numbers>
#include <numeric>

#include <brood/vectors.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using Point = std::span<const double>;

/// A problem for the CPU, with `kLimits` constraints of which the last `kEqual` are equalities.
template <std::uint32_t kLimits = 0, std::uint32_t kEqual = 0>
struct Minimized {
  using Values = std::array<double, 1 + kLimits>;
  static constexpr auto direction = Direction::minimize;
  static constexpr Constraints constraints{kLimits - kEqual, kEqual};
  Variables variables;
  std::function<Values(Point)> function;

  [[nodiscard]] Variables space() const { return variables; }
  [[nodiscard]] Values host_fitness(Point x) const { return function(x); }
};

Variables reals(int count) {
  Variables all;
  while (std::ssize(all) < count)
    all.push_back(Variable::real("x" + std::to_string(all.size()), -5, 5));
  return all;
}

struct Found {
  double cost;
  std::vector<double> genes;
  std::uint64_t evaluations;
  StopReason reason;
};

Found minimize(const ProblemSource& problem, std::uint64_t budget, const Settings& settings = {},
               std::optional<double> target = {}) {
  const Limits limits{.max_evaluations = budget, .target_fitness = target};
  Search search(cpu(), registry(), problem, settings, limits);
  const StopReason reason = search.run(limits);
  return {search.progress().best_fitness, download(cpu(), search.champion()->genomes<double>()[0]),
          search.progress().evaluations, reason};
}

/// Its axes differ in length by 1,000, and a reflection turns them off the coordinates.
std::array<double, 1> valley(Point x) {
  const auto size = static_cast<double>(x.size());
  const double mirror = 2 * (std::accumulate(x.begin(), x.end(), 0.0) - size) / size;
  double sum = 0;
  for (double axis = 0; const double value : x)
    sum += std::pow(1e6, axis++ / (size - 1)) * std::pow(value - 1 - mirror, 2);
  return {sum};
}

/// Each of them on the toy, planning for a budget that takes the portfolio through every stage.
Settings any_optimizer(const char* landscape) {
  return configured({{"strategy", GENERATE(from_range(kOptimizers))},
                     {"genome", "reals"},
                     {"size", "2"},
                     {"landscape", landscape}});
}

Limits budget_for(const Settings& settings) {
  return {.max_evaluations = strategy_of(settings) == "bayes" ? 41 : 3001};
}

TEST_CASE("An optimiser spends its budget exactly, and NaN is never its champion",
          "[operators][device]") {
  const Settings settings = any_optimizer("holes");
  INFO(describe(settings));
  const Limits limits = budget_for(settings);
  Search search(device(), registry(), "toy", settings, limits);
  CHECK(search.run(limits) == StopReason::max_evaluations);
  CHECK(search.progress().evaluations == limits.max_evaluations);
  CHECK(search.problem().counters().work.at("calls") ==
        static_cast<double>(search.progress().evaluations));
  CHECK(search.progress().best_fitness > 0.8);

  Settings hopeless = settings;
  hopeless["landscape"] = "void";
  Search lost(device(), registry(), "toy", configured(hopeless), limits);
  CHECK(lost.run(limits) == StopReason::max_evaluations);
  CHECK(lost.champion() == nullptr);
}

/// Runs `problem` in many pieces, on either device in turn, and compares that with one run.
void check_resumes(const ProblemSource& problem, const Settings& settings, const Limits& limits,
                   Context& other) {
  Context one_thread("cpu", 1);
  Search whole(one_thread, registry(), problem, settings, limits);
  whole.run(limits);
  const std::uint64_t stride = whole.progress().generation / 23 + 1;
  Archive archive;
  for (std::uint64_t part = 1;; ++part) {
    Search search(part % 2 == 0 ? other : cpu(), registry(), problem, settings, limits);
    if (part > 1) search.load(archive);
    const auto paused = [&] { return search.progress().generation >= part * stride; };
    const StopReason reason = search.run(limits, {}, paused);
    search.save(archive);
    if (reason == StopReason::interrupted) continue;
    CHECK(search.population().digest() == whole.population().digest());
    CHECK(search.progress().evaluations == whole.progress().evaluations);
    return;
  }
}

TEST_CASE("An optimiser takes one course on any threads, on either device and across resumes",
          "[operators][device]") {
  const Settings settings = any_optimizer(GENERATE("holes", "noise"));
  INFO(describe(settings));
  check_resumes("toy", settings, budget_for(settings), device());
}

Minimized<3> vessel() {
  return {{Variable::integer("shell", 1, 99), Variable::integer("head", 1, 99),
           Variable::real("radius", 10, 200), Variable::real("length", 10, 200)},
          [](Point x) {
            const double shell = x[0] / 16;
            const double head = x[1] / 16;
            const double r = x[2];
            return std::array{0.6224 * shell * r * x[3] + 1.7781 * head * r * r +
                                  shell * shell * (3.1661 * x[3] + 19.84 * r),
                              0.0193 * r - shell, 0.00954 * r - head,
                              1296000 - std::numbers::pi * r * r * (x[3] + 4 * r / 3)};
          }};
}

TEST_CASE("So does the default with constraints, integers and line searches", "[operators]") {
  check_resumes(vessel(), {}, {.max_evaluations = 8000}, cpu());
  check_resumes(vessel(), {{"workers", "3"}}, {.max_evaluations = 50}, cpu());
  check_resumes("rastrigin", {{"size", "3"}}, {.max_evaluations = 7000}, cpu());
}

TEST_CASE("CMA-ES learns a turned valley, and stops once it has converged", "[operators]") {
  const Found found = minimize(Minimized<>{reals(10), valley}, 50'000,
                               {{"strategy", "cma-es"}, {"restarts", "none"}});
  CHECK(found.reason == StopReason::converged);
  CHECK(found.cost < 1e-18);
  CHECK(found.evaluations < 15'000);
}

TEST_CASE("A large population does not get lost among the bounds", "[operators]") {
  const Settings settings{{"strategy", "cma-es"}, {"population", "512"}, {"size", "20"}};
  CHECK(minimize("rosenbrock", 30'000, settings).cost < 100);
}

TEST_CASE("The default's model takes a quadratic in a few hundred evaluations", "[operators]") {
  CHECK(minimize(Minimized<>{reals(6), valley}, 400, {}, 1e-8).cost <= 1e-8);
}

TEST_CASE("Restarts and line searches get out of local optima", "[operators]") {
  const auto least = [](Settings settings, std::uint64_t budget) {
    settings["size"] = "4";
    return minimize("rastrigin", budget, settings, 1e-8).cost;
  };
  CHECK(least({}, 1000) <= 1e-8);
  CHECK(least({{"strategy", "l-shade"}}, 20'000) <= 1e-8);
  CHECK(least({{"strategy", "cma-es"}, {"restarts", GENERATE("ipop", "bipop")}}, 200'000) <= 1e-8);
  CHECK(least({{"strategy", "cma-es"}, {"restarts", "none"}}, 200'000) > 0.9);
}

TEST_CASE("Integers do not freeze while the reals converge", "[operators]") {
  Variables variables = reals(4);
  for (const char* name : {"a", "b", "c", "d"})
    variables.push_back(Variable::integer(name, -20, 20));
  // The integers count for so little that they matter only once the reals are all but found.
  const auto cost = [](Point x) {
    double sum = 0;
    for (std::size_t i = 0; i < 8; ++i) sum += (i < 4 ? 1e6 : 1) * std::pow(x[i] - 3, 2);
    return std::array{sum};
  };
  const Settings once{
      {"strategy", "cma-es"}, {"restarts", "none"}, {"seed", GENERATE("1", "2", "3")}};
  CHECK(minimize(Minimized<>{variables, cost}, 20'000, once, 1e-8).cost <= 1e-8);
}

TEST_CASE("The default meets inequalities and equalities at their optimum", "[operators]") {
  CHECK(minimize(vessel(), 30'000, {}, 6059.72).cost <= 6059.72);
  const auto on_circle = [](Point x) {
    return std::array{x[0] + x[1], -0.6 - x[0], x[0] * x[0] + x[1] * x[1] - 1};
  };
  const Found found = minimize(Minimized<2, 1>{reals(2), on_circle}, 3000);
  CHECK(found.genes[0] >= -0.6);
  // The tolerance of 1e-4 widens the circle.
  CHECK(std::abs(found.cost + 0.6 + std::sqrt(0.6401)) < 1e-6);
}

TEST_CASE("A thin crescent is found, beside a corner that is cheaper", "[operators]") {
  const Minimized<2> crescent{{Variable::real("a", 13, 100), Variable::real("b", 0, 100)},
                              [](Point x) {
                                const double across = std::pow(x[1] - 5, 2);
                                return std::array{std::pow(x[0] - 10, 3) + std::pow(x[1] - 20, 3),
                                                  100 - std::pow(x[0] - 5, 2) - across,
                                                  std::pow(x[0] - 6, 2) + across - 82.81};
                              }};
  const Settings seed{{"seed", std::to_string(GENERATE(range(1, 9)))}};
  CHECK(minimize(crescent, 50'000, seed, -6961.8138).reason == StopReason::target_fitness);
}

TEST_CASE("A hundred evaluations find a choice, an integer and a rate's magnitude", "[operators]") {
  const Minimized<> tuning{{Variable::choice("kind", {"a", "b", "c", "d"}),
                            Variable::integer("layers", 1, 30), Variable::log("rate", 1e-8, 1)},
                           [](Point x) {
                             return std::array{(x[0] == 2 ? 0 : 3) + std::abs(x[1] - 11) +
                                               std::pow(std::log10(x[2]) + 5, 2)};
                           }};
  CHECK(minimize(tuning, 100, {}, 0.01).cost <= 0.01);
}

TEST_CASE("No point is scored twice, and a small space is used up", "[operators]") {
  const auto calls = std::make_shared<std::atomic<int>>();
  const Minimized<> counted{{Variable::integer("a", 1, 5), Variable::choice("b", {"p", "q"})},
                            [calls](Point x) {
                              ++*calls;
                              return std::array{x[0] + x[1]};
                            }};
  const Found found =
      minimize(counted, 1000, {{"strategy", GENERATE("bayes", "portfolio", "ga", "de")}});
  CHECK(found.reason == StopReason::exhausted);
  CHECK(found.evaluations == 10);
  CHECK(*calls == 10);
}

TEST_CASE("The default suits the space, the budget and the options that are given", "[operators]") {
  const auto chosen = [](const ProblemSource& problem, const Limits& limits,
                         const Settings& settings = {}) {
    const Search search(cpu(), registry(), problem, settings, limits);
    const std::vector<std::string> notes = search.assembly().notes();
    return notes.empty() ? "" : notes.front();
  };
  CHECK(
      chosen(vessel(), {.max_evaluations = 200}) ==
      "chose --strategy bayes for 4 mixed variables, 3 constraints, 200 evaluations, --workers 1");
  CHECK_THAT(chosen("sphere", {.max_evaluations = 10'000}), mentions("portfolio"));
  CHECK_THAT(chosen("sphere", {.generations = 10}), mentions("strategy cma-es"));
  CHECK_THAT(chosen("sphere", {}, {{"size", "5000"}}), mentions("sep-cma-es"));
  CHECK_THAT(chosen("zdt1", {}), mentions("sms-emoa"));
  // Only a genetic algorithm has elites.
  CHECK(chosen("sphere", {}, {{"elites", "2"}}).empty());
}

TEST_CASE("CMA-ES on whole batches learns a valley, and resumes", "[operators][device][large]") {
  const Settings settings{{"strategy", "cma-es"}, {"population", "16500"}, {"restarts", "none"}};
  const Task task{.space = Reals{32, -5, 5}, .objectives = {Direction::minimize}};
  const auto advance = [](Search& search) {
    const std::vector<double> genes = download(device(), search.ask().genomes<double>().flat());
    std::vector<double> fitness(genes.size() / 32);
    for (std::size_t i = 0; i < fitness.size(); ++i)
      fitness[i] = valley(rows(std::span(genes), 32)[i])[0];
    search.tell(fitness);
  };
  Search search(device(), registry(), task, settings);
  while (search.progress().generation < (briefly() ? 3U : 110U)) advance(search);
  if (!briefly()) CHECK(search.progress().best_fitness < 1e-4);

  Archive archive;
  search.save(archive);
  Search resumed(device(), registry(), task, settings);
  resumed.load(archive);
  for (int generation = 0; generation < 2; ++generation) {
    advance(search);
    advance(resumed);
  }
  CHECK(resumed.population().digest() == search.population().digest());
}

TEST_CASE("SMS-EMOA spreads a front of three objectives over their sphere", "[operators][device]") {
  const Task task{.space = Reals{3, 0, 1}, .objectives = std::vector(3, Direction::minimize)};
  Search search(device(), registry(), task, {{"population", "30"}, {"front-size", "50"}});
  while (search.progress().generation < 60) {
    const std::vector<double> x = download(device(), search.ask().genomes<double>().flat());
    std::vector<double> fitness;
    for (std::size_t i = 0; i < x.size(); i += 3) {
      const double radius = 1 + std::pow(x[i + 2] - 0.5, 2);
      const double up = x[i] * std::numbers::pi / 2;
      const double round = x[i + 1] * std::numbers::pi / 2;
      for (const double part :
           {std::cos(up) * std::cos(round), std::cos(up) * std::sin(round), std::sin(up)})
        fitness.push_back(radius * part);
    }
    search.tell(fitness);
  }
  const Population front = search.front();
  REQUIRE(front.size() == 50);
  const std::vector<double> values = download(device(), front.fitness().flat());
  // A corner, the middle of an edge and the centre each have a point nearby.
  for (const auto& [a, b, c] : {std::array{1.0, 0.0, 0.0}, {0.0, 0.71, 0.71}, {0.58, 0.58, 0.58}}) {
    double nearest = HUGE_VAL;
    for (std::size_t i = 0; i < values.size(); i += 3)
      nearest = std::min(nearest, std::hypot(values[i] - a, values[i + 1] - b, values[i + 2] - c));
    CHECK(nearest < 0.2);
  }
}

}  // namespace
}  // namespace brood::test
