brood_add_library(evaluators STATIC
  src/boolean/cpu_interpreter.cpp
  src/boolean/evaluator.cpp
  src/boolean/format.cpp
  src/boolean/parse.cpp
  src/boolean/programs.cpp
  src/boolean/table.cpp
  src/neural/cpu_networks.cpp
  src/neural/cpu_q_networks.cpp
  src/neural/description.cpp
  src/neural/graph.cpp
  src/neural/plan.cpp
  src/neural/q_compiler.cpp
  src/neural/q_layout.cpp
  src/neural/q_routine.cpp
  src/neural/q_shape.cpp
  src/neural/q_team.cpp
  src/real/cpu_interpreter.cpp
  src/real/evaluator.cpp
  src/real/formula.cpp
  src/real/notation.cpp
  src/real/parse.cpp
  src/real/programs.cpp
  src/real/table.cpp)
brood_portable_batch(brood_evaluators scorers
  src/circuit/evaluator.cpp src/neural/evaluator.cpp src/real/scorer.cpp)
# Wide vectors pass only between functions that are inlined, so their ABI does not matter.
set_source_files_properties(src/neural/cpu_networks.cpp PROPERTIES COMPILE_OPTIONS -Wno-psabi)
# With errno to set, square roots would stay out of vectors.
set_source_files_properties(src/neural/cpu_q_networks.cpp src/real/cpu_interpreter.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-Wno-psabi" SKIP_PRECOMPILE_HEADERS ON)
target_compile_options(brood_evaluators PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fopenmp-simd>)
if(BROOD_HAS_CUDA)
  brood_portable_sources(brood_evaluators
    src/boolean/gpu_interpreter.cu src/neural/gpu_networks.cu src/real/gpu_interpreter.cu)
  target_compile_definitions(brood_evaluators PRIVATE BROOD_HAS_CUDA)
endif()
target_link_libraries(brood_evaluators PUBLIC brood::framework PRIVATE $<BUILD_INTERFACE:Boost::headers>)
