// What every strategy does before it allocates.
#pragma once

#include <cstddef>

#include <brood/problem.hpp>

namespace brood::detail {

/// Twice this still fits the 31-bit counts of the GPU's sort.
inline constexpr double kMaxPopulation = 1e9;

/// Throws InputError unless `layout` gives the problem what it needs, and a `population` that
/// takes `individuals` in all fits the device.
void require_room(const Context& context, const Task& task, const Layout& layout,
                  std::size_t population, double individuals);

}  // namespace brood::detail
