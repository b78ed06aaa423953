// Each file registers what it defines. The first of a kind that suits a space is its default.
#pragma once

#include <brood/registry.hpp>

namespace brood::detail {

void register_genetic_algorithm(Registry& registry);
void register_selection(Registry& registry);
void register_lexicase(Registry& registry);
void register_tree_operators(Registry& registry);

}  // namespace brood::detail
