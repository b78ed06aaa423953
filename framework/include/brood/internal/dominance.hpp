#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/population.hpp>

namespace brood::detail {

/// Whether merits `a` are at least as good as `b` in every objective, and better in one.
BROOD_HD inline bool dominates(std::span<const double> a, std::span<const double> b) {
  bool better = false;
  bool worse = false;
  for (std::size_t k = 0; k < a.size(); ++k) {
    better = better || a[k] > b[k];
    worse = worse || a[k] < b[k];
  }
  return better && !worse;
}

/// Each individual's merit in each objective, on the host.
std::vector<double> objective_merits(const Population& population);

/// The places of those from the best in the first objective. Nothing is dominated by what follows
/// it.
std::vector<std::uint32_t> dictionary_order(Rows<const double> merits);

/// The individuals that none dominates, one for each point, from the best in the first objective.
Population pareto_front(const Population& population);

}  // namespace brood::detail
