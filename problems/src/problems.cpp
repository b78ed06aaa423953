#include <brood/problems.hpp>

#include "catalog.hpp"

namespace brood {

void register_problems(Registry& registry) { detail::register_boolean_problems(registry); }

}  // namespace brood
