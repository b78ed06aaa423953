#pragma once

#include <cstdint>
#include <span>

#include "code.hpp"

namespace brood::detail {

struct Translation {
  Instruction* end;
  /// The nodes that the program executes on one case.
  std::uint64_t executed;
};

/// Writes a program's code, for which `code` has the room that CodeLimits gives.
using Translator = Translation (*)(const Programs& space, std::span<const Node> genome,
                                   Instruction* code);

/// The fastest for programs of `space`.
Translator translator_for(const Programs& space);

}  // namespace brood::detail
