#pragma once

#include <vector>

#include <brood/detail/environment.hpp>
#include <brood/figure.hpp>

#include "network.hpp"

namespace brood::detail {

Figure network_figure(const Networks& space);

/// What a network sees and earns in one episode. `context` is the CPU's.
std::vector<Figure> episode_figures(Context& context, const Network& model,
                                    Environment& environment);

}  // namespace brood::detail
