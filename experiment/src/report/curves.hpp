// Histories as charts.
#pragma once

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

}  // namespace brood::experiment
