#include "curves.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "study/statistics.hpp"

namespace brood::experiment {
namespace {

struct Plot {
  const char* title;
  const char* x;
  const char* y;
  const char* y_label;
  /// The population's mean, beside a single run's best.
  const char* mean;

  [[nodiscard]] bool is_fitness() const { return std::string_view(y) == "best_fitness"; }
};
constexpr std::array kPlots{
    Plot{"Fitness against evaluations", "evaluations", "best_fitness", "fitness", "mean_fitness"},
    Plot{"Fitness against time", "seconds", "best_fitness", "fitness", "mean_fitness"},
    Plot{"Size", "evaluations", "best_size", "nodes", "mean_size"},
    Plot{"Size against time", "seconds", "best_size", "nodes", "mean_size"},
    Plot{"Diversity", "evaluations", "diversity", "share of distinct genomes", ""},
};

/// The rows that have both.
Chart::Series series_of(const HistoryColumns& history, const char* x, const char* y,
                        std::string name) {
  Chart::Series series{std::move(name), {}, {}};
  if (!history.contains(x) || !history.contains(y)) return series;
  for (std::size_t row = 0; row < history.at(x).size(); ++row) {
    if (!std::isfinite(history.at(x)[row]) || !std::isfinite(history.at(y)[row])) continue;
    series.x.push_back(history.at(x)[row]);
    series.y.push_back(history.at(y)[row]);
  }
  return series;
}

Chart::Series band_of(const Histories& setting, const Plot& plot) {
  constexpr int kSteps = 200;
  std::vector<Chart::Series> runs;
  double start = 0;
  double end = 0;
  for (const HistoryColumns& history : setting.runs) {
    Chart::Series run = series_of(history, plot.x, plot.y, "");
    if (run.x.empty()) continue;
    start = std::max(start, run.x.front());
    end = std::max(end, run.x.back());
    runs.push_back(std::move(run));
  }
  Chart::Series band{setting.label, {}, {}};
  for (int step = 0; step <= kSteps && !runs.empty(); ++step) {
    // Most changes come early, so the steps start short.
    const double x = std::lerp(start, end, std::pow(static_cast<double>(step) / kSteps, 2));
    Sample values;
    for (const Chart::Series& run : runs) {
      const auto reached = std::ranges::upper_bound(run.x, x) - run.x.begin();
      values.push_back(run.y[static_cast<std::size_t>(std::max<std::ptrdiff_t>(reached, 1) - 1)]);
    }
    band.x.push_back(x);
    band.low.push_back(quantile(values, 0.25));
    band.y.push_back(quantile(values, 0.5));
    band.high.push_back(quantile(values, 0.75));
  }
  return band;
}

/// A plot without values is left out, and so is a size that is always 0.
template <class MakeSeries>
std::vector<Figure> curves(bool minimized, MakeSeries make_series) {
  std::vector<Figure> figures;
  for (const Plot& plot : kPlots) {
    Chart chart{plot.x, plot.y_label, make_series(plot), minimized && plot.is_fitness()};
    const bool shows = std::ranges::any_of(chart.series, [&](const Chart::Series& series) {
      return !series.y.empty() && (plot.is_fitness() || std::ranges::max(series.y) > 0);
    });
    if (std::string_view(plot.y) == "diversity") chart.y_reaches = {0, 1};
    if (shows) figures.push_back({plot.title, chart});
  }
  return figures;
}

}  // namespace

std::vector<Figure> run_curves(const HistoryColumns& history, bool minimized) {
  return curves(minimized, [&](const Plot& plot) -> std::vector<Chart::Series> {
    const Chart::Series mean = series_of(history, plot.x, plot.mean, "mean");
    const Chart::Series alone = series_of(history, plot.x, plot.y, "");
    if (mean.x.empty() || mean.y == alone.y) return {alone};
    return {series_of(history, plot.x, plot.y, "best"), mean};
  });
}

std::vector<Figure> study_curves(const std::vector<Histories>& settings, bool minimized) {
  return curves(minimized, [&](const Plot& plot) {
    std::vector<Chart::Series> bands;
    bands.reserve(settings.size());
    for (const Histories& setting : settings) bands.push_back(band_of(setting, plot));
    return bands;
  });
}

std::vector<Figure> target_curves(const std::vector<Histories>& settings, Direction direction,
                                  std::optional<double> target) {
  constexpr int kTargets = 51;
  constexpr int kSteps = 200;
  double best = kNoMerit;
  double first = HUGE_VAL;
  Sample starts;
  double last = 0;
  for (const Histories& setting : settings) {
    for (const HistoryColumns& records : setting.runs) {
      const Chart::Series run = series_of(records, "evaluations", "best_fitness", "");
      if (run.x.empty()) continue;
      best = std::max(best, merit_of(run.y.back(), direction));
      starts.push_back(merit_of(run.y.front(), direction));
      first = std::min(first, std::max(run.x.front(), 1.0));
      last = std::max(last, run.x.back());
    }
  }
  if (starts.empty()) return {};
  if (target) best = merit_of(*target, direction);
  // Five to a decade, from as far off as a typical run starts.
  std::vector<double> targets(kTargets);
  const double widest = std::max(best - quantile(starts, 0.5), 0.0);
  for (int k = 0; k < kTargets; ++k) targets[k] = best - widest * std::pow(10, -k / 5.0);

  Chart chart{.x_label = "evaluations",
              .y_label = "share of targets",
              .y_reaches = {0, 1},
              .logarithmic_x = true};
  for (const Histories& setting : settings) {
    Chart::Series& curve =
        chart.series.emplace_back(Chart::Series{setting.label, {}, Sample(kSteps + 1)});
    for (int step = 0; step <= kSteps; ++step)
      curve.x.push_back(first * std::pow(last / first, static_cast<double>(step) / kSteps));
    curve.x.back() = last;
    for (const HistoryColumns& records : setting.runs) {
      const Chart::Series run = series_of(records, "evaluations", "best_fitness", "");
      for (int step = 0; step <= kSteps; ++step) {
        const auto known = std::ranges::upper_bound(run.x, curve.x[step]) - run.x.begin();
        const double merit = known > 0 ? merit_of(run.y[known - 1], direction) : kNoMerit;
        curve.y[step] +=
            static_cast<double>(std::ranges::upper_bound(targets, merit) - targets.begin()) /
            kTargets / static_cast<double>(setting.runs.size());
      }
    }
  }
  return {{"Targets reached", chart}};
}

}  // namespace brood::experiment
