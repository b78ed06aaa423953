#pragma once

#include <string>

#include <brood/limits.hpp>
#include <brood/registry.hpp>

namespace brood::detail {

/// The first strategy that recommends itself for the task, and has each option of a strategy or
/// operator that the settings give. `assembly` gets the settings that it prefers, and a note. Empty
/// if there is none.
std::string recommended_strategy(const Registry& registry, const Task& task, const Limits& limits,
                                 Assembly& assembly);

/// Sets an empty `name` to the first strategy that takes several objectives. Throws InputError for
/// one that does not.
void require_several_objectives(const Registry& registry, const Task& task, std::string& name);

}  // namespace brood::detail
