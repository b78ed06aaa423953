#pragma once

#include <string>

#include <brood/detail/q_networks.hpp>

#include "neural/network.hpp"

namespace brood::detail {

/// C99 with integers only, fixed loops and no heap. Throws InputError for a weight that is too
/// large.
std::string policy_as_fixed_c(const Network& model, const QShape& shape);

}  // namespace brood::detail
