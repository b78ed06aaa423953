#pragma once

#include <brood/registry.hpp>

namespace brood {

/// Adds the built-in problems and environments.
void register_problems(Registry& registry);

}  // namespace brood
