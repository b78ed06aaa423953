# Shared, so that a program and its plugins have one engine between them.
brood_add_library(framework SHARED
  src/archive.cpp
  src/context.cpp
  src/cpu_backend.cpp
  src/files.cpp
  src/options.cpp
  src/programs.cpp
  src/registry.cpp
  src/search.cpp
  src/text.cpp)
brood_portable_sources(brood_framework src/population.cpp src/survey.cpp)
if(BROOD_HAS_CUDA)
  brood_portable_sources(brood_framework src/cuda_backend.cu)
else()
  target_sources(brood_framework PRIVATE src/no_cuda_backend.cpp)
endif()

target_compile_features(brood_framework PUBLIC cxx_std_20)
target_link_libraries(brood_framework PRIVATE TBB::tbb ${BROOD_ZSTD_LIBRARY})

configure_file(include/brood/version.hpp.in include/brood/version.hpp)
target_include_directories(brood_framework
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)
