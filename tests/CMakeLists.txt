find_package(Catch2 REQUIRED)

function(brood_test_target target)
  # Tests name private headers by their path from the top, such as "problems/src/escape.hpp".
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR})
  target_link_libraries(${target} PRIVATE brood::operators brood::problems)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
  brood_warnings(${target})
endfunction()

# All that nvcc compiles of the tests. It cannot read Catch2.
add_library(brood_test_kernels STATIC)
brood_portable_sources(brood_test_kernels support/kernels.cpp)
brood_test_target(brood_test_kernels)

add_library(brood_test_readers STATIC fuzz/checkpoint_reader.cpp fuzz/readers.cpp)
brood_test_target(brood_test_readers)
target_link_libraries(brood_test_readers PRIVATE ${BROOD_ZSTD_LIBRARY})

# scripts/fuzz builds it, with Clang.
add_executable(brood_fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
brood_test_target(brood_fuzz)
target_link_libraries(brood_fuzz PRIVATE brood_test_readers -fsanitize=fuzzer)

file(GLOB test_files CONFIGURE_DEPENDS */*_test.cpp)
add_executable(brood_tests
  ${test_files}
  support/environment.cpp
  support/formulas.cpp
  support/main.cpp
  support/networks.cpp
  support/programs.cpp
  support/sandbox.cpp
  support/tables.cpp
  support/toy.cpp)
brood_test_target(brood_tests)
target_link_libraries(brood_tests PRIVATE
  brood_test_kernels brood_test_readers Catch2::Catch2 fmt::fmt nlohmann_json::nlohmann_json)
add_dependencies(brood_tests brood)
if(BROOD_SANITIZE)
  # With sanitizers, GCC finds such faults in std::regex, which has none.
  target_compile_options(brood_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()

target_precompile_headers(brood_tests PRIVATE support/precompiled.hpp)
set_source_files_properties(support/main.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS -O0
  COMPILE_DEFINITIONS "BROOD_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

brood_add_plugin(knapsack ../examples/plugin/knapsack.cpp)
brood_add_plugin(portable_plugin plugins/portable_plugin.cpp)
brood_add_plugin(learner_plugin ASYNC_SHARING plugins/learner_plugin.cpp)
brood_add_plugin(twin_plugin plugins/twin_plugin.cpp)
brood_add_plugin(host_plugin CPU_ONLY plugins/host_plugin.cpp)
add_library(stale_plugin MODULE plugins/stale_plugin.cpp)
add_executable(annealing ../examples/library/annealing.cpp)
add_executable(hill_climbing ../examples/library/hill_climbing.cpp)
add_executable(fit_formulas ../examples/library/fit_formulas.cpp)
add_executable(ask_tell ../examples/library/ask_tell.cpp)
add_executable(time_layers ../bench/time_layers.cpp)
target_link_libraries(time_layers PRIVATE brood::evaluators)
target_link_libraries(annealing PRIVATE brood::evaluators)
target_link_libraries(hill_climbing PRIVATE brood::evaluators)
target_link_libraries(fit_formulas PRIVATE brood::evaluators)
target_link_libraries(ask_tell PRIVATE brood::operators)
foreach(target knapsack portable_plugin learner_plugin twin_plugin host_plugin stale_plugin
               annealing hill_climbing fit_formulas ask_tell time_layers)
  brood_warnings(${target})
  add_dependencies(brood_tests ${target})
endforeach()

if(BROOD_HAS_CUDA)
  add_executable(host_samples)
  brood_portable_sources(host_samples ../bench/baselines/host_samples.cu)
  brood_test_target(host_samples)
endif()

# Never built here. clang-tidy would otherwise read it with the flags of some other file.
add_library(pagmo_de OBJECT EXCLUDE_FROM_ALL ../bench/baselines/pagmo_de.cpp)

function(brood_add_test name device tags)
  add_test(NAME ${name} COMMAND brood_tests --device ${device} ${tags})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 LABELS ${device})
endfunction()

foreach(area framework operators evaluators problems cli)
  brood_add_test(${area}.cpu cpu "[${area}]")
  brood_add_test(${area}.cuda cuda "[${area}][device]")
endforeach()
brood_add_test(project cpu "[project]")
brood_add_test(tools cpu "[tools]")
brood_add_test(data cpu "[data]")
brood_add_test(survival cpu "[survival]")
brood_add_test(disk cpu "[disk]")
brood_add_test(huge.cpu cpu "[huge]")
brood_add_test(huge.cuda cuda "[huge]")
