// Each file registers what it defines. The first of a kind that suits a space is its default.
#pragma once

#include <brood/registry.hpp>

namespace brood::detail {

// Operators of one name, for different spaces, are one to the user.
inline constexpr const char* kRandomSummary = "draws every genome with the same chance";
inline constexpr const char* kUniformSummary = "takes each gene from either parent";
inline constexpr const char* kPointSummary = "takes stretches from each parent in turn";

void register_genetic_algorithm(Registry& registry);
void register_plus_strategies(Registry& registry);
void register_differential_evolution(Registry& registry);
void register_sms_emoa(Registry& registry);
void register_optimizer_strategies(Registry& registry);
void register_openai_es(Registry& registry);
void register_separable_cma(Registry& registry);
void register_training_strategies(Registry& registry);
void register_demes(Registry& registry);
void register_selection(Registry& registry);
void register_lexicase(Registry& registry);
void register_tree_operators(Registry& registry);
void register_bit_operators(Registry& registry);
void register_number_operators(Registry& registry);
void register_permutation_operators(Registry& registry);
void register_tour_operators(Registry& registry);
void register_circuit_operators(Registry& registry);
void register_network_crossovers(Registry& registry);
void register_network_mutations(Registry& registry);

}  // namespace brood::detail
