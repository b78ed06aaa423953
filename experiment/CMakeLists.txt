brood_add_library(experiment STATIC
  src/islands/archipelago.cpp
  src/islands/islands.cpp
  src/islands/ranks.cpp
  src/islands/topology.cpp
  src/report/curves.cpp
  src/report/draw_chart.cpp
  src/report/drawing.cpp
  src/report/page.cpp
  src/report/report.cpp
  src/run/champion.cpp
  src/run/config.cpp
  src/run/consent.cpp
  src/run/folder.cpp
  src/run/handover.cpp
  src/run/history.cpp
  src/run/hypervolume.cpp
  src/run/one_search.cpp
  src/run/option_index.cpp
  src/run/plugins.cpp
  src/run/recipe.cpp
  src/run/recorder.cpp
  src/run/result.cpp
  src/run/run.cpp
  src/run/run_folder.cpp
  src/run/run_options.cpp
  src/run/run_plan.cpp
  src/run/trial_file.cpp
  src/study/executor.cpp
  src/study/statistics.cpp
  src/study/study.cpp
  src/study/study_plan.cpp
  src/study/study_results.cpp)
brood_cold(brood_experiment)
# It needs of the operators only builtin_operators(), which the framework declares.
target_link_libraries(brood_experiment
  PUBLIC brood::framework
  PRIVATE brood::operators $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
          tomlplusplus::tomlplusplus)
