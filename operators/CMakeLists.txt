brood_add_library(operators STATIC
  src/operators.cpp
  src/circuits/circuit_operators.cpp
  src/circuits/cpu_walks.cpp
  src/circuits/merge.cpp
  src/circuits/window_annealer.cpp
  src/circuits/windows.cpp
  src/selection/hypervolume_selection.cpp
  src/strategies/optimizer_strategies.cpp
  src/strategies/optimizers/augmented_lagrangian.cpp
  src/strategies/optimizers/batch_cma.cpp
  src/strategies/optimizers/bayesian.cpp
  src/strategies/optimizers/cma_distribution.cpp
  src/strategies/optimizers/cma_run.cpp
  src/strategies/optimizers/dense.cpp
  src/strategies/optimizers/diagonal_covariance.cpp
  src/strategies/optimizers/encoding.cpp
  src/strategies/optimizers/full_covariance.cpp
  src/strategies/optimizers/gaussian_process.cpp
  src/strategies/optimizers/line_search.cpp
  src/strategies/optimizers/optimizer.cpp
  src/strategies/optimizers/optimizer_strategy.cpp
  src/strategies/optimizers/portfolio.cpp
  src/strategies/optimizers/quadratic_model.cpp
  src/strategies/optimizers/shade.cpp
  src/strategies/optimizers/surrogate_cma.cpp
  src/strategies/population_setup.cpp
  src/strategies/sms_emoa.cpp
  src/variation/neighbours.cpp
  src/variation/three_opt.cpp
  src/variation/tour_operators.cpp)
if(BROOD_HAS_CUDA)
  brood_portable_sources(brood_operators
    src/circuits/gpu_walks.cu src/strategies/optimizers/gpu_covariance.cu)
  target_compile_definitions(brood_operators PRIVATE BROOD_HAS_CUDA)
  set_property(SOURCE src/strategies/optimizers/gpu_covariance.cu APPEND PROPERTY
    COMPILE_DEFINITIONS BROOD_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
else()
  target_sources(brood_operators PRIVATE src/strategies/optimizers/no_gpu_covariance.cpp)
endif()
brood_portable_batch(brood_operators strategies
  src/strategies/breeder.cpp
  src/strategies/demes.cpp
  src/strategies/differential_evolution.cpp
  src/strategies/gaussian_search.cpp
  src/strategies/genetic_algorithm.cpp
  src/strategies/openai_es.cpp
  src/strategies/optimizers/cma_kernels.cpp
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
  src/circuits/annealer.cpp
  src/variation/bit_operators.cpp
  src/variation/network_crossovers.cpp
  src/variation/network_mutations.cpp
  src/variation/number_operators.cpp
  src/variation/permutation_operators.cpp
  src/variation/tree_operators.cpp)
# Wide vectors pass only between functions that are inlined, so their ABI does not matter.
set_source_files_properties(src/circuits/cpu_walks.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
# Operators are edited most often, so a unity build recompiles few others with one.
set_target_properties(brood_operators PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
target_link_libraries(brood_operators PUBLIC brood::framework PRIVATE ${CMAKE_DL_LIBS})
brood_use_eigen(brood_operators)
