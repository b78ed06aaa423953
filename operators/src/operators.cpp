#include <brood/operators.hpp>

#include "catalog.hpp"

namespace brood {

void register_operators(Registry& registry) {
  detail::register_genetic_algorithm(registry);
  detail::register_selection(registry);
  detail::register_lexicase(registry);
  detail::register_tree_operators(registry);
}

}  // namespace brood
