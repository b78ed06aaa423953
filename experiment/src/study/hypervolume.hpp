#pragma once

#include <vector>

namespace brood::experiment {

/// Points whose objectives are all to be minimised.
using Front = std::vector<std::vector<double>>;

/// The worst finite value of each objective in any of the fronts, and a tenth of its range more.
std::vector<double> reference_point(const std::vector<Front>& fronts);

/// The volume that the points dominate, up to `reference`.
double hypervolume(Front points, const std::vector<double>& reference);

}  // namespace brood::experiment
