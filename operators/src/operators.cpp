#include <brood/operators.hpp>

#include "catalog.hpp"

namespace brood {

void register_operators(Registry& registry) {
  detail::register_genetic_algorithm(registry);
  detail::register_plus_strategies(registry);
  detail::register_sms_emoa(registry);
  detail::register_optimizer_strategies(registry);
  detail::register_differential_evolution(registry);
  detail::register_openai_es(registry);
  detail::register_separable_cma(registry);
  detail::register_training_strategies(registry);
  detail::register_demes(registry);
  detail::register_selection(registry);
  detail::register_lexicase(registry);
  detail::register_tree_operators(registry);
  detail::register_bit_operators(registry);
  detail::register_number_operators(registry);
  detail::register_permutation_operators(registry);
  detail::register_tour_operators(registry);
  detail::register_circuit_operators(registry);
  detail::register_network_mutations(registry);
  detail::register_network_crossovers(registry);
}

const Registry& builtin_operators() {
  static const Registry kOperators = [] {
    Registry registry;
    register_operators(registry);
    return registry;
  }();
  return kOperators;
}

}  // namespace brood
