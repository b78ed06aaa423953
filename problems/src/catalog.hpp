// Each family of problems registers its own.
#pragma once

#include <brood/registry.hpp>

namespace brood::detail {

void register_boolean_problems(Registry& registry);
void register_test_functions(Registry& registry);
void register_tsp(Registry& registry);
void register_external(Registry& registry);

}  // namespace brood::detail
