// What every way of writing a Boolean program calls its parts.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include <brood/evaluators/boolean_text.hpp>

namespace brood::detail {

/// With the defaults filled in. Throws InputError if there are too few or too many.
ProgramNames completed(const Programs& space, ProgramNames names);

/// The outputs' branches, after those of the ADFs that they use.
std::vector<std::uint32_t> used_branches(const Programs& space, std::span<const Node> genome);

inline bool is_input(Node node) { return node.arity() == 0 && !node.is_evolved(); }

std::string label_of(Node node, const ProgramNames& names);

/// "ADF0(ARG0, ARG1)".
std::string adf_heading(const Programs& space, std::uint32_t adf);

}  // namespace brood::detail
