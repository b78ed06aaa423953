# A user's project that takes Brood from a git URL. scripts/test-package builds it.
cmake_minimum_required(VERSION 3.25)
project(fetches_brood LANGUAGES CXX)

include(FetchContent)
FetchContent_Declare(brood GIT_REPOSITORY ${BROOD_URL} GIT_TAG ${BROOD_COMMIT})
FetchContent_MakeAvailable(brood)

foreach(library framework operators evaluators problems experiment)
  if(NOT TARGET brood::${library})
    message(FATAL_ERROR "brood::${library} is missing")
  endif()
endforeach()

brood_add_plugin(knapsack ../../examples/plugin/knapsack.cpp)
add_executable(annealing ../../examples/library/annealing.cpp)
target_link_libraries(annealing PRIVATE brood::evaluators)
