// The statistics of a study. They agree with SciPy's.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace brood::experiment {

using Sample = std::vector<double>;

struct Interval {
  double low;
  double high;
};

/// Wilson's 95% interval for a success rate.
Interval wilson_interval(std::size_t successes, std::size_t trials);

/// Between the two nearest values, linearly. NaN for an empty sample.
double quantile(Sample sample, double share);

/// Koza's computational effort: the fewest evaluations, over restarts of any one length, that
/// succeed 99 times in 100. `successes` has the evaluations of each run that succeeded.
std::optional<double> computational_effort(Sample successes, std::size_t runs);

struct RankSum {
  /// Mann and Whitney's, for the first sample.
  double u;
  /// Two-sided. It is exact where nothing ties and a sample has at most 8 values.
  double p;
  /// Vargha and Delaney's A: the chance that a value of the first exceeds one of the second.
  double effect;
};

/// Neither may be empty.
RankSum rank_sum_test(const Sample& first, const Sample& second);

/// Holm's correction of p-values for their number.
Sample holm(const Sample& p_values);

}  // namespace brood::experiment
