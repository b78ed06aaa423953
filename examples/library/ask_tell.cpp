// Fits a line to points, in a loop that the caller drives.
#include <cmath>
#include <iostream>
#include <span>
#include <vector>

#include <brood/operators.hpp>
#include <brood/search.hpp>
#include <brood/vectors.hpp>

namespace {

/// How far a slope and an intercept are from points on y = 3x - 2.
double squared_error(std::span<const double> line) {
  double sum = 0;
  for (int x = 0; x < 10; ++x) sum += std::pow(line[0] * x + line[1] - (3 * x - 2), 2);
  return sum;
}

int fit() {
  brood::Context context;
  brood::Registry registry;
  brood::register_operators(registry);
  const brood::Task task{.space = brood::Reals{2, -10, 10},
                         .objectives = {brood::Direction::minimize}};
  brood::Search search(context, registry, task, {{"strategy", "de"}, {"population", "32"}});

  while (search.progress().generation < 200) {
    const brood::Rows<double> asked = search.ask().genomes<double>();
    const std::vector<double> genes = brood::download(context, asked.flat());
    const auto lines = brood::rows(std::span(genes), asked.width);
    std::vector<double> fitness(lines.count);
    for (std::size_t i = 0; i < lines.count; ++i) fitness[i] = squared_error(lines[i]);
    search.tell(fitness);
  }

  const std::vector<double> best =
      brood::download(context, search.champion()->genomes<double>()[0]);
  std::cout << "slope " << best[0] << ", intercept " << best[1] << ", on " << context.device()
            << '\n';
  return search.progress().best_fitness < 1e-6 ? 0 : 1;
}

}  // namespace

int main() {
  try {
    return fit();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
