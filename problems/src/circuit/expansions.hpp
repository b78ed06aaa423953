// Circuits that split a function on one input after another, and share equal cofactors.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <brood/netlist.hpp>

#include "case_set.hpp"

namespace brood::detail {

/// How to split on one input. Davio's expansions take a cofactor, and its xor with the other.
struct Split {
  enum class Kind : std::uint8_t { shannon, positive_davio, negative_davio };

  std::uint32_t input = 0;
  Kind kind = Kind::shannon;
};

struct Expansion {
  /// None if it would pass the limit.
  std::optional<Netlist> circuit;
  /// What it took, in about nanoseconds, counted the same on every machine.
  double work = 0;
};

/// `splits` has each input once, the last to be split on first.
Expansion expand(std::vector<OnOff> outputs, std::span<const Split> splits, bool xors,
                 std::uint32_t max_gates);

/// A few small expansions, each from a search over orders, and some over kinds of split too.
std::vector<Netlist> good_expansions(const std::vector<OnOff>& outputs, bool xors);

}  // namespace brood::detail
