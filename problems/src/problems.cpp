#include <brood/problems.hpp>

#include "catalog.hpp"

namespace brood {

void register_problems(Registry& registry) {
  detail::register_boolean_problems(registry);
  detail::register_test_functions(registry);
  detail::register_tsp(registry);
  detail::register_external(registry);
}

}  // namespace brood
