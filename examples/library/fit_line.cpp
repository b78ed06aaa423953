// Fits a line to points, in a run with limits, a checkpoint and a report.
#include <cmath>
#include <iostream>
#include <span>
#include <vector>

#include <brood/run.hpp>

struct LineThrough {
  static constexpr auto direction = brood::Direction::minimize;
  std::vector<double> heights;

  static brood::Reals space() { return {2, -10, 10}; }
  [[nodiscard]] double fitness(std::span<const double> line) const {
    double sum = 0;
    for (int x = 0; const double y : heights) sum += std::pow(line[0] * x++ + line[1] - y, 2);
    return sum;
  }
};

int main() try {
  brood::Context context;
  brood::Run run(context, LineThrough{{-2, 1, 4, 7}},
                 {.out = "line",
                  .if_exists = brood::IfExists::resume,
                  .limits = {.time_limit = 10, .target_fitness = 1e-20},
                  .settings = {{"strategy", "de"}}});
  const brood::Result result = run.finish();
  std::cout << "slope " << run.best()[0] << ", intercept " << run.best()[1] << ", after "
            << result.progress.evaluations << " evaluations; see " << run.report() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
