#pragma once

#include <brood/registry.hpp>

namespace brood {

/// Adds the built-in strategies and operators.
void register_operators(Registry& registry);

}  // namespace brood
