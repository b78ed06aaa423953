add_executable(brood
  archipelago.cpp
  arguments.cpp
  champion.cpp
  config.cpp
  consent.cpp
  curves.cpp
  draw_chart.cpp
  drawing.cpp
  folder.cpp
  help.cpp
  history.cpp
  hypervolume.cpp
  islands.cpp
  main.cpp
  one_search.cpp
  option_index.cpp
  page.cpp
  plugins.cpp
  progress_display.cpp
  ranks.cpp
  recipe.cpp
  report.cpp
  result.cpp
  run.cpp
  run_commands.cpp
  run_folder.cpp
  run_options.cpp
  saved_champion.cpp
  signals.cpp
  statistics.cpp
  study.cpp
  study_plan.cpp
  study_results.cpp
  study_share.cpp
  topology.cpp
  workers.cpp)
target_link_libraries(brood PRIVATE
  brood::operators brood::problems
  Boost::program_options fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
if(NOT BROOD_MPI STREQUAL "OFF")
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX)
endif()
if(TARGET MPI::MPI_CXX AND NOT BROOD_MPI STREQUAL "OFF")
  target_sources(brood PRIVATE mpi_transport.cpp)
  target_link_libraries(brood PRIVATE MPI::MPI_CXX)
elseif(BROOD_MPI STREQUAL "ON")
  message(FATAL_ERROR "BROOD_MPI is ON, but no MPI was found")
else()
  target_sources(brood PRIVATE no_transport.cpp)
endif()
brood_warnings(brood)
brood_precompile(brood <nlohmann/json.hpp>)
add_executable(brood::brood ALIAS brood)
install(TARGETS brood EXPORT brood)
