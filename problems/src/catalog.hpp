// Each family of problems registers its own.
#pragma once

#include <brood/registry.hpp>

namespace brood::detail {

void register_boolean_problems(Registry& registry);

}  // namespace brood::detail
