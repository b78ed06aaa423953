#include <algorithm>
#include <map>

#include <brood/vectors.hpp>

#include "operators/src/selection/size_ranking.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

TEST_CASE("Size ranking counts the fitter that are no larger, and puts copies last",
          "[operators][device]") {
  const std::size_t count = GENERATE(1, 129, 4500);
  const double sign = GENERATE(1, -1);
  Rng rng(count);
  std::vector<double> losses(count);
  std::vector<std::uint32_t> sizes(count);
  for (std::size_t i = 0; i < count; ++i) {
    losses[i] = i % 50 == 7 ? NAN : rng.below(3000) - 1000.5;
    sizes[i] = 1 + rng.below(127);
  }
  std::vector<double> fitness = losses;
  for (double& value : fitness) value *= sign;
  const Direction direction = sign > 0 ? Direction::minimize : Direction::maximize;
  const Population population(device(), {Reals{1, 0, 1}, Ordering({&direction, 1})}, count);
  copy(device(), population.fitness().flat(), fitness);
  copy(device(), population.sizes(), sizes);
  Buffer<double> merit(device(), count);
  detail::SizeRanking(device(), count).assign(population, merit.span());

  std::map<double, std::size_t> originals;
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isnan(losses[i])) continue;
    std::size_t& smallest = originals.try_emplace(losses[i], i).first->second;
    if (sizes[i] < sizes[smallest]) smallest = i;
  }
  std::vector<double> expected(count, static_cast<double>(count));
  for (const auto& [loss, i] : originals) {
    expected[i] = static_cast<double>(std::count_if(
        originals.begin(), originals.find(loss),
        [&, own = i](const auto& fitter) { return sizes[fitter.second] <= sizes[own]; }));
  }
  std::vector<double> counted = merit.download();
  for (std::size_t i = 0; i < count; ++i) {
    if (std::isnan(losses[i])) expected[i] = INFINITY;
    counted[i] = std::floor(-counted[i]);
  }
  CHECK(counted == expected);
}

}  // namespace
}  // namespace brood::test
