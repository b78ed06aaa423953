// What is better, for the loop and for every strategy.
#include <brood/ordering.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#include <brood/vectors.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using Fitness = std::vector<double>;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// Runs generations in which `score` gives each genome's fitness.
template <class Score>
void drive(Search& search, int generations, const Score& score) {
  while (generations-- > 0) {
    const Rows<double> asked = search.ask().genomes<double>();
    const std::vector<double> genes = download(device(), asked.flat());
    Fitness all;
    for (std::size_t i = 0; i < asked.count; ++i)
      std::ranges::copy(score(rows(std::span(genes), asked.width)[i]), std::back_inserter(all));
    search.tell(all);
  }
}

TEST_CASE("The feasible come first, then the least violation, then NaN", "[framework]") {
  const Direction direction = Direction::minimize;
  const Ordering ordering({&direction, 1}, {.inequalities = 1});
  const std::vector<Fitness> best_first{{-kInfinity, 0}, {1, 0},          {2, -3}, {kInfinity, 0},
                                        {-9, 1e-300},    {-9, 1e-9},      {5, 1},  {-9, 1 + 1e-9},
                                        {-9, 1e300},     {-9, kInfinity}, {1, NAN}};
  for (std::size_t i = 1; i < best_first.size(); ++i) {
    CAPTURE(i);
    CHECK(ordering.merit(best_first[i - 1]) > ordering.merit(best_first[i]));
  }
  CHECK(ordering.merit(Fitness{NAN, 0}) == kNoMerit);
  CHECK(ordering.merit(Fitness{1, 2}) == ordering.merit(Fitness{-7, 2}));
  CHECK_REFUSED("1 to 64", Ordering(std::vector(65, direction)));
}

TEST_CASE("An equality holds within its tolerance, and violations add up", "[framework]") {
  const Direction direction = Direction::minimize;
  const Ordering ordering({&direction, 1}, {.inequalities = 2, .equalities = 1, .tolerance = 0.25});
  CHECK(ordering.violation(Fitness{9, -5, 0, -0.25}) == 0);
  CHECK(ordering.violation(Fitness{9, -5, 2, -1}) == 2.75);
}

TEST_CASE("Every strategy keeps to a constraint", "[framework][device]") {
  const std::string strategy = GENERATE(from_range(names_of(Strategy::kKind, Reals::kName)));
  CAPTURE(strategy);
  Search search(
      device(), registry(),
      Task{.space = Reals{1, -5, 5}, .objectives = {Direction::minimize}, .constraints = {1}},
      configured({{"strategy", strategy}, {"population", "64"}}));
  drive(search, 60, [](std::span<const double> x) { return Fitness{x[0], 1 - x[0]}; });
  CHECK(search.progress().best_fitness >= 1);
  CHECK(search.progress().best_fitness < 1.5);
}

TEST_CASE("A front holds only feasible points", "[framework][device]") {
  Search search(device(), registry(),
                Task{.space = Reals{1, -5, 5},
                     .objectives = {Direction::minimize, Direction::maximize},
                     .constraints = {1}},
                {{"population", "32"}});
  drive(search, 20,
        [](std::span<const double> x) { return Fitness{x[0], x[0], std::abs(x[0]) - 1}; });
  const Population front = search.front();
  CHECK(front.size() > 16);
  for (const double x : download(device(), front.genomes<double>().flat())) CHECK(std::abs(x) <= 1);
}

}  // namespace
}  // namespace brood::test
