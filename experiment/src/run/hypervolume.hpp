#pragma once

#include <span>
#include <vector>

#include <brood/ordering.hpp>

namespace brood::experiment {

/// Points whose objectives are all to be minimised.
using Front = std::vector<std::vector<double>>;

/// 1 for each objective to minimise, and -1 for each other.
std::vector<double> signs_of(std::span<const Direction> directions);
/// A point times those.
std::vector<double> with_signs(std::span<const double> point, std::span<const double> signs);

/// The worst finite value of each objective in any of the fronts, and a tenth of its range more.
std::vector<double> reference_point(const std::vector<Front>& fronts);

/// The volume that the points dominate, up to `reference`. With more than five objectives and 40
/// points it is an estimate, within about 1%.
double hypervolume(Front points, const std::vector<double>& reference);

}  // namespace brood::experiment
