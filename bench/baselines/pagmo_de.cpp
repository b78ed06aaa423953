// Differential evolution on Rastrigin with pagmo2, on one core. Prints one JSON line.
//
// usage: pagmo_de SIZE POPULATION GENERATIONS F CR binomial|exponential SEED
#include <chrono>
#include <iostream>
#include <pagmo/algorithms/de.hpp>
#include <pagmo/population.hpp>
#include <pagmo/problem.hpp>
#include <pagmo/problems/rastrigin.hpp>
#include <string>
#include <vector>

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const auto whole = [&words](std::size_t i) {
    return static_cast<unsigned>(std::stoul(words.at(i)));
  };
  constexpr unsigned kRandomExponential = 2;
  constexpr unsigned kRandomBinomial = 7;
  const unsigned variant = words.at(5) == "binomial" ? kRandomBinomial : kRandomExponential;

  const auto start = std::chrono::steady_clock::now();
  pagmo::population population(pagmo::rastrigin(whole(0)), whole(1), whole(6));
  // Brood counts the random population as a generation. Tolerances of 0 rule out an early end.
  const pagmo::de search(whole(2) - 1, std::stod(words.at(3)), std::stod(words.at(4)), variant, 0,
                         0, whole(6));
  population = search.evolve(population);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;

  std::cout << R"({"evaluations": )" << population.get_problem().get_fevals() << R"(, "seconds": )"
            << time.count() << R"(, "best_fitness": )" << population.champion_f().front() << "}\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << "pagmo_de: " << error.what() << '\n';
  return 2;
}
