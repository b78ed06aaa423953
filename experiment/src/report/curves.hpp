// Histories as charts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <brood/figure.hpp>

#include "run/history.hpp"

namespace brood::experiment {

/// The runs of one setting.
struct Histories {
  std::string label;
  std::vector<HistoryColumns> runs;
};

/// Fitness, size and diversity. Losses are `minimized`, and may get a logarithmic axis.
std::vector<Figure> run_curves(const HistoryColumns& history, bool minimized);
/// The same with medians and quartiles over the seeds. A run that has ended keeps its last value.
std::vector<Figure> study_curves(const std::vector<Histories>& settings, bool minimized);

/// From each run's read_records(): the share of targets that a setting's runs have reached by each
/// number of evaluations, as COCO draws it. Nothing if no run has a fitness.
std::vector<Figure> target_curves(const std::vector<Histories>& settings, Direction direction,
                                  std::optional<double> target);

}  // namespace brood::experiment
