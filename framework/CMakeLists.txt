# Shared, so that a program and its plugins have one engine between them.
brood_add_library(framework SHARED
  src/archive.cpp
  src/circuits.cpp
  src/command.cpp
  src/context.cpp
  src/cpu_backend.cpp
  src/encoding.cpp
  src/energy_meter.cpp
  src/error.cpp
  src/files.cpp
  src/netlist.cpp
  src/networks.cpp
  src/options.cpp
  src/pareto_front.cpp
  src/plugin_compiler.cpp
  src/plugin_loader.cpp
  src/problem.cpp
  src/programs.cpp
  src/registry.cpp
  src/search.cpp
  src/search_setup.cpp
  src/sheet_text.cpp
  src/simd.cpp
  src/source.cpp
  src/strategy.cpp
  src/strategy_choice.cpp
  src/text.cpp
  src/trials.cpp
  src/unfinished_batch.cpp
  src/variables.cpp
  src/vector_model.cpp
  src/vector_problem.cpp
  src/vectors.cpp)
brood_portable_batch(brood_framework populations
  src/population.cpp src/row_copies.cpp src/statistics_reducer.cpp)
if(BROOD_HAS_CUDA)
  brood_portable_sources(brood_framework src/cuda_backend.cu src/tile_sort.cu)
else()
  target_sources(brood_framework PRIVATE src/no_cuda_backend.cpp)
endif()

target_compile_features(brood_framework PUBLIC cxx_std_20)
target_link_libraries(brood_framework PRIVATE ICU::uc ICU::i18n TBB::tbb ${BROOD_ZSTD_LIBRARY} ${CMAKE_DL_LIBS})
set_target_properties(brood_framework PROPERTIES SOVERSION ${PROJECT_VERSION})

# Templates and inline functions make the installed headers part of a plugin, so any change is another ABI.
set(folders include ../evaluators/include ../problems/include)
list(TRANSFORM folders APPEND /*)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${folders})
list(FILTER headers EXCLUDE REGEX /brood/internal/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
set(hashes "")
foreach(header IN LISTS headers)
  file(SHA256 ${header} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash "${hashes}")
string(SUBSTRING ${hash} 0 12 BROOD_HEADERS_HASH)
configure_file(include/brood/detail/abi.hpp.in include/brood/detail/abi.hpp @ONLY)
configure_file(include/brood/version.hpp.in include/brood/version.hpp)
target_include_directories(brood_framework
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/ TYPE INCLUDE)

include(${PROJECT_SOURCE_DIR}/cmake/plugin_recipe.cmake)
