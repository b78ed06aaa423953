cmake_minimum_required(VERSION 3.25)
project(brood_examples LANGUAGES CXX)

find_package(brood REQUIRED)

add_executable(annealing annealing.cpp)
target_link_libraries(annealing PRIVATE brood::evaluators)

add_executable(hill_climbing hill_climbing.cpp)
target_link_libraries(hill_climbing PRIVATE brood::evaluators)

add_executable(fit_formulas fit_formulas.cpp)
target_link_libraries(fit_formulas PRIVATE brood::evaluators)

add_executable(ask_tell ask_tell.cpp)
target_link_libraries(ask_tell PRIVATE brood::experiment)

add_executable(fit_line fit_line.cpp)
target_link_libraries(fit_line PRIVATE brood::experiment)

add_executable(fit_table fit_table.cpp)
target_link_libraries(fit_table PRIVATE brood::experiment brood::problems)
