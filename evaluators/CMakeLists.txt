brood_add_library(evaluators STATIC
  src/boolean/cpu_interpreter.cpp
  src/boolean/evaluator.cpp
  src/boolean/format.cpp
  src/boolean/parse.cpp
  src/boolean/programs.cpp
  src/boolean/table.cpp)
if(BROOD_HAS_CUDA)
  brood_portable_sources(brood_evaluators src/boolean/gpu_interpreter.cu)
  target_compile_definitions(brood_evaluators PRIVATE BROOD_HAS_CUDA)
endif()
target_link_libraries(brood_evaluators PUBLIC brood::framework)
