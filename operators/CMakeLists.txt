brood_add_library(operators STATIC src/operators.cpp)
brood_portable_sources(brood_operators
  src/breeder.cpp
  src/genetic_algorithm.cpp
  src/lexicase.cpp
  src/ranking.cpp
  src/selection.cpp
  src/tree_operators.cpp)
target_link_libraries(brood_operators PUBLIC brood::framework)
