#include <brood/problems.hpp>

#include "catalog.hpp"

namespace brood {

void register_problems(Registry& registry) {
  detail::register_boolean_problems(registry);
  detail::register_circuit(registry);
  detail::register_regression(registry);
  detail::register_term_operators(registry);
  detail::register_test_functions(registry);
  detail::register_tsp(registry);
  detail::register_external(registry);
  detail::register_control(registry);
  detail::register_classify(registry);
  detail::register_bitwise(registry);
  detail::register_reversi(registry);
  detail::register_dqn(registry);
  detail::register_monte_carlo(registry);
  detail::register_environments(registry);
  detail::register_maze(registry);
  detail::register_grid_worlds(registry);
}

}  // namespace brood
