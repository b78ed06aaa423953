find_package(Catch2 REQUIRED)

function(brood_test_target target level)
  # Tests name private headers by their path from the top, such as "problems/src/escape.hpp".
  target_include_directories(${target} PRIVATE
    ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/problems/src)
  target_link_libraries(${target} PRIVATE brood::operators brood::problems)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${level}>)
  brood_warnings(${target})
endfunction()

# All that nvcc compiles of the tests. It cannot read Catch2.
add_library(brood_test_kernels STATIC)
brood_portable_sources(brood_test_kernels support/kernels.cpp)
brood_test_target(brood_test_kernels -O1)

add_library(brood_test_readers STATIC fuzz/checkpoint_reader.cpp fuzz/readers.cpp)
brood_test_target(brood_test_readers -O1)
target_link_libraries(brood_test_readers PRIVATE ${BROOD_ZSTD_LIBRARY})

# scripts/fuzz builds it, with Clang.
add_executable(brood_fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
brood_test_target(brood_fuzz -O1)
target_link_libraries(brood_fuzz PRIVATE brood_test_readers -fsanitize=fuzzer)

# brood_catch_target(TARGET LEVEL HEADER...) is for test cases. It precompiles the headers.
function(brood_catch_target target level)
  brood_test_target(${target} ${level})
  target_link_libraries(${target} PRIVATE Catch2::Catch2 fmt::fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  if(BROOD_SANITIZE)
    # With sanitizers, GCC finds such faults in std::regex, which has none.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  endif()
endfunction()

# These only wait for commands, so optimising them would cost more time than it saves.
file(GLOB command_tests CONFIGURE_DEPENDS cli/*_test.cpp project/*_test.cpp)
add_library(brood_command_tests OBJECT ${command_tests} support/main.cpp support/sandbox.cpp)
brood_catch_target(brood_command_tests -O0 <fmt/format.h> support/command_line.hpp)

file(GLOB library_tests CONFIGURE_DEPENDS */*_test.cpp)
list(REMOVE_ITEM library_tests ${command_tests})
add_executable(brood_tests
  ${library_tests}
  support/circuits.cpp
  support/environment.cpp
  support/formulas.cpp
  support/networks.cpp
  support/programs.cpp
  support/tables.cpp
  support/toy.cpp)
brood_catch_target(brood_tests -O1 support/precompiled.hpp)
target_link_libraries(brood_tests PRIVATE
  brood::experiment brood_command_tests brood_test_kernels brood_test_readers)
add_dependencies(brood_tests brood)

if(BROOD_VERILATOR_INCLUDE)
  set(parameters ${CMAKE_CURRENT_SOURCE_DIR}/hardware)
  set(design ${BROOD_RTL})
  # Yosys may read a source otherwise than Verilator does, and its reading is what gets built.
  find_program(BROOD_YOSYS yosys)
  if(BROOD_YOSYS)
    set(design ${CMAKE_CURRENT_BINARY_DIR}/netlist.v)
    add_custom_command(OUTPUT ${design}
      COMMAND ${BROOD_YOSYS} -qq -f "verilog -sv -I." -o ${design} -b "verilog -noattr" ${BROOD_RTL}
              -p "hierarchy -top brood_dqn" -p proc -p flatten -p opt -p wreduce -p "memory -nomap"
      WORKING_DIRECTORY ${parameters}
      DEPENDS ${BROOD_RTL} ${parameters}/brood_parameters.svh
      VERBATIM)
  endif()
  add_library(brood_test_hardware STATIC)
  brood_verilate(brood_test_hardware brood_small ${parameters} ${design})
  target_link_libraries(brood_tests PRIVATE brood_test_hardware)
  target_compile_definitions(brood_command_tests PRIVATE BROOD_HAS_VERILATOR)
endif()

set_source_files_properties(support/main.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON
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
add_executable(fit_line ../examples/library/fit_line.cpp)
add_executable(fit_table ../examples/library/fit_table.cpp)
add_executable(time_layers ../bench/time_layers.cpp)
target_link_libraries(time_layers PRIVATE brood::evaluators)
target_link_libraries(annealing PRIVATE brood::evaluators)
target_link_libraries(hill_climbing PRIVATE brood::evaluators)
target_link_libraries(fit_formulas PRIVATE brood::evaluators)
target_link_libraries(ask_tell PRIVATE brood::experiment)
target_link_libraries(fit_line PRIVATE brood::experiment)
target_link_libraries(fit_table PRIVATE brood::experiment brood::problems)
foreach(target knapsack portable_plugin learner_plugin twin_plugin host_plugin stale_plugin
               annealing hill_climbing fit_formulas ask_tell fit_line fit_table time_layers)
  brood_warnings(${target})
  add_dependencies(brood_tests ${target})
endforeach()

if(BROOD_HAS_CUDA)
  add_executable(host_samples)
  brood_portable_sources(host_samples ../bench/baselines/host_samples.cu)
  brood_test_target(host_samples -O1)
endif()

# Never built here. clang-tidy would otherwise read it with the flags of some other file.
add_library(pagmo_de OBJECT EXCLUDE_FROM_ALL ../bench/baselines/pagmo_de.cpp)

if(BROOD_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME python COMMAND Python::Interpreter -m pytest --quiet
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES
    COST 1000 ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python LABELS cpu TIMEOUT 1800)
endif()

# ctest asks the program for its test cases when it starts.
if(Catch2_VERSION VERSION_LESS 3)
  set(list_options --list-test-names-only)
else()
  set(list_options --list-tests --verbosity quiet)
endif()
file(GENERATE OUTPUT entries.cmake CONTENT "
  set(BROOD_TEST_PROGRAM \"$<TARGET_FILE:brood_tests>\")
  set(BROOD_LIST_OPTIONS ${list_options})
  set(BROOD_SANITIZE \"${BROOD_SANITIZE}\")
  set(BROOD_HAS_VERILATOR $<BOOL:${BROOD_VERILATOR_INCLUDE}>)
  include(\"${CMAKE_CURRENT_SOURCE_DIR}/add_cases.cmake\")
  include(\"${CMAKE_CURRENT_SOURCE_DIR}/groups.cmake\")
")
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_BINARY_DIR}/entries.cmake)
