#pragma once

#include <cstddef>
#include <vector>

#include <brood/population.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

/// Merits, on the host, of which the best `needed` survive: 0 for the first Pareto front, -1 for
/// the next, and so on. The front that does not fit loses, one by one, the member that adds the
/// least hypervolume; those get a half less.
std::vector<double> hypervolume_merits(const Population& population, std::size_t needed, Rng& rng);

}  // namespace brood::detail
