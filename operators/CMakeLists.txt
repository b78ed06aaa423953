brood_add_library(operators STATIC src/operators.cpp src/population_setup.cpp)
brood_portable_batch(brood_operators
  src/bit_operators.cpp
  src/breeder.cpp
  src/differential_evolution.cpp
  src/gaussian_search.cpp
  src/genetic_algorithm.cpp
  src/lexicase.cpp
  src/network_crossovers.cpp
  src/network_mutations.cpp
  src/number_operators.cpp
  src/openai_es.cpp
  src/pareto_ranking.cpp
  src/permutation_operators.cpp
  src/plus_strategies.cpp
  src/ranking.cpp
  src/selection.cpp
  src/separable_cma.cpp
  src/size_ranking.cpp
  src/training_strategies.cpp
  src/tree_operators.cpp)
target_link_libraries(brood_operators PUBLIC brood::framework)
