add_executable(brood
  arguments.cpp
  champion_commands.cpp
  help.cpp
  launcher.cpp
  main.cpp
  process_executor.cpp
  progress_display.cpp
  request.cpp
  run_commands.cpp
  signals.cpp
  study_commands.cpp
  summary.cpp
  worker_process.cpp)
target_link_libraries(brood PRIVATE
  brood::experiment brood::operators brood::problems Boost::program_options fmt::fmt)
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
set_target_properties(brood PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
brood_cold(brood)
brood_warnings(brood)
brood_precompile(brood)
add_executable(brood::brood ALIAS brood)
install(TARGETS brood EXPORT brood)
