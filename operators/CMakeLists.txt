brood_add_library(operators STATIC src/operators.cpp src/strategies/population_setup.cpp)
brood_portable_batch(brood_operators strategies
  src/strategies/breeder.cpp
  src/strategies/differential_evolution.cpp
  src/strategies/gaussian_search.cpp
  src/strategies/genetic_algorithm.cpp
  src/strategies/openai_es.cpp
  src/strategies/plus_strategies.cpp
  src/strategies/separable_cma.cpp
  src/strategies/training_strategies.cpp)
brood_portable_batch(brood_operators selection
  src/selection/lexicase.cpp
  src/selection/pareto_ranking.cpp
  src/selection/ranking.cpp
  src/selection/selection.cpp
  src/selection/size_ranking.cpp)
brood_portable_batch(brood_operators variation
  src/variation/bit_operators.cpp
  src/variation/network_crossovers.cpp
  src/variation/network_mutations.cpp
  src/variation/number_operators.cpp
  src/variation/permutation_operators.cpp
  src/variation/tree_operators.cpp)
# Operators are edited most often, so a unity build recompiles few others with one.
set_target_properties(brood_operators PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
target_link_libraries(brood_operators PUBLIC brood::framework)
