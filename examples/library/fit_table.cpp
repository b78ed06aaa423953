// Finds the law of falling bodies in a table that is built in memory.
#include <iostream>
#include <vector>

#include <brood/inputs.hpp>
#include <brood/problems.hpp>
#include <brood/run.hpp>

int main() try {
  std::vector<double> times;
  std::vector<double> falls;
  for (int tenths = 1; tenths <= 50; ++tenths) {
    times.push_back(tenths / 10.0);
    falls.push_back(9.81 / 2 * times.back() * times.back());
  }

  brood::Context context;
  brood::Registry registry = brood::builtin_operators();
  brood::register_problems(registry);
  const brood::Table table{{"time", times}, {"fall", falls}};
  brood::Run run(context, "regression",
                 {.settings = {{"data", table}, {"target", "fall"}}, .registry = &registry});
  run.finish();
  std::cout << run.model().export_as("text");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
