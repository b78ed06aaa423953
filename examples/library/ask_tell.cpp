// Fits a line to points, in a loop that the caller drives.
#include <cmath>
#include <iostream>
#include <vector>

#include <brood/run.hpp>

int main() try {
  brood::Context context;
  const brood::Task task{.space = brood::Reals{2, -10, 10},
                         .objectives = {brood::Direction::minimize}};
  brood::Run run(context, task, {.limits = {.generations = 200}, .settings = {{"strategy", "de"}}});

  while (const brood::Population* asked = run.ask()) {
    const std::vector<double> genes = brood::download(context, asked->genomes<double>().flat());
    std::vector<double> errors(asked->size());
    for (std::size_t i = 0; i < errors.size(); ++i) {
      for (int x = 0; x < 10; ++x)
        errors[i] += std::pow(genes[2 * i] * x + genes[2 * i + 1] - (3 * x - 2), 2);
    }
    run.tell(errors);
  }

  const brood::Result result = run.finish();
  std::cout << "slope " << run.best()[0] << ", intercept " << run.best()[1] << '\n';
  return result.progress.best_fitness < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
