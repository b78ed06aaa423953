// Each family of problems registers its own.
#pragma once

#include <brood/registry.hpp>

namespace brood::detail {

void register_boolean_problems(Registry& registry);
void register_circuit(Registry& registry);
void register_test_functions(Registry& registry);
void register_tsp(Registry& registry);
void register_external(Registry& registry);
void register_control(Registry& registry);
void register_environments(Registry& registry);
void register_classify(Registry& registry);
void register_regression(Registry& registry);
void register_term_operators(Registry& registry);
void register_bitwise(Registry& registry);
void register_dqn(Registry& registry);
void register_maze(Registry& registry);
void register_monte_carlo(Registry& registry);
void register_grid_worlds(Registry& registry);
void register_reversi(Registry& registry);

}  // namespace brood::detail
