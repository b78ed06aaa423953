add_executable(brood
  arguments.cpp
  champion.cpp
  config.cpp
  help.cpp
  history.cpp
  main.cpp
  option_index.cpp
  plugins.cpp
  progress_display.cpp
  recipe.cpp
  result.cpp
  run.cpp
  run_commands.cpp
  run_folder.cpp
  run_options.cpp
  signals.cpp)
target_link_libraries(brood PRIVATE
  brood::operators brood::problems
  Boost::program_options fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
brood_warnings(brood)
add_executable(brood::brood ALIAS brood)
install(TARGETS brood EXPORT brood)
