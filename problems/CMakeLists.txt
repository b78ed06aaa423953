brood_add_library(problems STATIC
  src/escape.cpp
  src/problems.cpp
  src/boolean/boolean_catalog.cpp
  src/boolean/boolean_problem.cpp
  src/boolean/export_circuit.cpp
  src/boolean/export_trees.cpp
  src/boolean/judge.cpp
  src/boolean/netlist.cpp
  src/boolean/pla_conflicts.cpp
  src/boolean/pla_reader.cpp
  src/boolean/rare_sides.cpp
  src/boolean/sat.cpp
  src/boolean/simplify.cpp
  src/boolean/truth_reader.cpp
  src/boolean/truth_table.cpp)
brood_portable_sources(brood_problems
  src/boolean/cases.cpp
  src/boolean/fitness.cpp
  src/boolean/hard_cases.cpp
  src/boolean/labeller.cpp
  src/boolean/sampler.cpp)
target_link_libraries(brood_problems PUBLIC brood::evaluators PRIVATE ${BROOD_CADICAL_LIBRARY})
