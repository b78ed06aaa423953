#include <algorithm>
#include <limits>

#include <brood/vectors.hpp>

#include "operators/src/selection/pareto_ranking.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

/// Drives a search on a function whose axes differ in scale by 1,000, and returns its least value.
double least_on_ellipsoid(Settings settings, Direction direction) {
  settings.emplace("population", "40");
  const double sign = direction == Direction::minimize ? 1 : -1;
  Search search(device(), registry(), Task{.space = Reals{4, -5, 5}, .objectives = {direction}},
                configured(settings));
  while (search.progress().generation < 300) {
    const std::vector<double> genes = download(device(), search.ask().genomes<double>().flat());
    std::vector<double> fitness(genes.size() / 4);
    for (std::size_t i = 0; i < genes.size(); ++i)
      fitness[i / 4] += sign * std::pow(std::pow(10, i % 4) * (genes[i] - 1), 2);
    search.tell(fitness);
  }
  return sign * search.progress().best_fitness;
}

TEST_CASE("Every strategy descends, and maximising is the mirror of minimising",
          "[operators][device][large]") {
  const Settings settings =
      configured({{"strategy", GENERATE(from_range(names_of("strategy", "reals")))},
                  {"decay", "0.985"},
                  {"learning-rate", "0.05"}});
  INFO(describe(settings));
  if (settings.at("strategy").texts.front() == "independent") return;  // It does not search.
  const double least = least_on_ellipsoid(settings, Direction::minimize);
  CHECK(least < 30);  // As many random draws reach about 3,000.
  CHECK(least == least_on_ellipsoid(settings, Direction::maximize));
}

TEST_CASE("CMA-ES and each form of differential evolution learn the scales",
          "[operators][device][large]") {
  CHECK(least_on_ellipsoid({{"strategy", "sep-cma-es"}}, Direction::minimize) < 1e-9);
  for (const char* base : {"random", "best", "current-to-best"}) {
    for (const char* crossover : {"binomial", "exponential"}) {
      const Settings settings{
          {"strategy", "de"}, {"de-base", base}, {"de-crossover", crossover}, {"de-weight", "0.7"}};
      INFO(describe(settings));
      CHECK(least_on_ellipsoid(settings, Direction::minimize) < 1e-6);
    }
  }
}

TEST_CASE("(mu + lambda) takes fewer or more children than parents", "[operators][device]") {
  const std::uint64_t offspring = GENERATE(1, 25);
  const bool noisy = GENERATE(false, true);
  Search search(device(), registry(), "toy",
                {{"strategy", "mu-plus-lambda"},
                 {"population", "10"},
                 {"offspring", std::to_string(offspring)},
                 {"landscape", noisy ? "noise" : "rugged"}});
  search.run(generations(4));
  CHECK(search.population().size() == 10);
  CHECK(search.progress().evaluations == 10 + 3 * (offspring + (noisy ? 10 : 0)));
  CHECK(search.problem().counters().work.at("calls") ==
        static_cast<double>(search.progress().evaluations));
}

/// Marks each individual's state with its slot, scores it by that, and returns the next candidates'
/// state.
std::vector<std::uint32_t> state_after_one_generation(const Settings& settings,
                                                      std::size_t column) {
  Search search(device(), registry(),
                Task{.space = Reals{1, 0, 1}, .state = {{"learnt", 4}, {"own", 4, false}}},
                settings);
  const Population& first = search.ask();
  const std::vector<std::uint32_t> marks{5, 8, 1, 3, 7, 2, 6, 4};
  copy(device(), first.state<std::uint32_t>(column).flat(), marks);
  search.tell(std::vector<double>(marks.begin(), marks.end()));
  const std::vector<double> before = download(device(), first.genomes<double>().flat());
  const std::uint64_t digest = search.ask().digest();
  CHECK(search.ask().digest() == digest);
  const std::vector<double> after =
      download(device(), search.population().genomes<double>().flat());
  for (std::size_t i = 0; i < marks.size(); ++i) {
    CHECK((after[i] == before[i]) ==
          (marks[i] > 2 || settings.at("strategy").texts.front() != "pbt"));
  }
  return download(device(), search.population().state<std::uint32_t>(column).flat());
}

TEST_CASE("Learners keep their slots, and only the worst are replaced", "[operators][device]") {
  using Marks = std::vector<std::uint32_t>;
  CHECK(state_after_one_generation({{"strategy", "independent"}, {"population", "8"}}, 1) ==
        Marks{5, 8, 1, 3, 7, 2, 6, 4});
  const Settings pbt{{"strategy", "pbt"}, {"population", "8"}, {"mutation-rate", "1"}};
  CHECK(state_after_one_generation(pbt, 1) == Marks{5, 8, 0, 3, 7, 0, 6, 4});
  const Marks learnt = state_after_one_generation(pbt, 0);
  CHECK(learnt == Marks{5, 8, learnt[2], 3, 7, learnt[5], 6, 4});
  CHECK(std::min(learnt[2], learnt[5]) >= 7);
}

/// Each point's front by the definition: one more than the latest front that dominates it.
std::vector<int> fronts_of(Rows<const double> points) {
  std::vector<int> fronts(points.count);
  for (bool changed = true; std::exchange(changed, false);) {
    for (std::size_t a = 0; a < points.count; ++a) {
      for (std::size_t b = 0; b < points.count; ++b) {
        const bool beats = std::ranges::equal(points[a], points[b], std::less_equal()) &&
                           !std::ranges::equal(points[a], points[b]);
        if (!beats || fronts[b] > fronts[a]) continue;
        fronts[b] = fronts[a] + 1;
        changed = true;
      }
    }
  }
  return fronts;
}

std::vector<double> pareto_merit(Context& context, const std::vector<double>& fitness,
                                 std::uint32_t objectives, std::size_t needed) {
  const std::size_t size = fitness.size() / objectives;
  const Population population(
      context,
      {.space = Bits{1}, .ordering = Ordering(std::vector(objectives, Direction::minimize))}, size);
  copy(context, population.fitness().flat(), fitness);
  Buffer<double> merit(context, size);
  detail::ParetoRanking(context, size, objectives).assign(population, needed, merit.span());
  return merit.download();
}

TEST_CASE("Pareto ranking finds the fronts, ties included", "[operators][device]") {
  const std::uint32_t objectives = GENERATE(1, 2, 3, 5);
  Rng rng(objectives);
  std::vector<double> fitness(std::size_t{101} * objectives);
  for (double& value : fitness) value = rng.below(9);
  const std::vector<int> fronts = fronts_of(rows(std::span(fitness), objectives));
  const std::vector<double> merit = pareto_merit(device(), fitness, objectives, 101);
  for (std::size_t i = 0; i < merit.size(); ++i) CHECK(std::floor(merit[i]) == -fronts[i]);
  CHECK(pareto_merit(device(), fitness, objectives, 40) ==
        pareto_merit(cpu(), fitness, objectives, 40));
}

TEST_CASE("Within a front the ends come first, then the loneliest, and NaN is last of all",
          "[operators][device]") {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  const auto merit =
      pareto_merit(device(), {0, 10, 1, 9, 2, 8, 7, 3, 10, 0, -5, kNan, 20, 20}, 2, 7);
  CHECK(std::ranges::is_sorted(
      std::vector{merit[5], merit[6], merit[1], merit[2], merit[3], merit[4], merit[0]},
      std::less_equal()));
  CHECK(merit[5] == kNoMerit);
}

TEST_CASE("NSGA-II covers ZDT1's front", "[operators][device][large]") {
  Search search(device(), registry(), "zdt1", {{"population", "100"}});
  search.run(generations(400));
  const Population front = search.front();
  const std::vector<double> points = download(device(), front.fitness().flat());
  REQUIRE(front.size() > 80);
  for (std::size_t i = 0; i < points.size(); i += 2) {
    CHECK(std::abs(points[i + 1] - (1 - std::sqrt(points[i]))) < 0.03);
    CHECK((i + 2 < points.size() ? points[i + 2] : 1) - points[i] < 0.1);
  }
}

}  // namespace
}  // namespace brood::test
