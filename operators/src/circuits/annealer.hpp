#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <brood/circuits.hpp>
#include <brood/rng.hpp>

#include "walks.hpp"

namespace brood::detail {

struct Cooling {
  double heat = 0.65;
  std::uint32_t sweeps = 320;
  double population = 1;
};

/// Plans walks on one table of cases, and takes them.
class Annealer {
 public:
  /// `cases` has a row for each input, and then for none or all of the outputs.
  Annealer(Context& context, Rows<const std::uint32_t> cases, std::uint32_t inputs, bool xors,
           Cooling cooling);

  /// How many gates each has.
  std::vector<std::uint32_t> sizes(Rows<const Circuits::Gene> genomes);
  /// The walk of a circuit with so many `gates`, of at most `room`. It lacks its arrays, and there
  /// is none if it would be too large.
  [[nodiscard]] std::optional<Walk> plan(std::uint32_t inputs, std::uint32_t outputs,
                                         std::uint32_t gates, std::uint32_t room, Rng& rng) const;
  void run(std::span<const Walk> walks);

  /// Of all walks so far.
  [[nodiscard]] double moves() const { return moves_; }

 private:
  Context* context_;
  Cooling cooling_;
  Buffer<std::uint32_t> sizes_;
  Buffer<std::uint64_t> table_;
  WalkCases cases_;
  std::unique_ptr<WalkRunner> runner_;
  double moves_ = 0;
};

/// The depth that one mutation of a circuit keeps to, if any. `depth` gives the circuit's own.
template <class Depth>
std::optional<std::uint32_t> depth_bound(const Circuits& space, Rng& rng, Depth depth) {
  if (!space.trades_depth) return space.depth_limit;
  // A front needs steps towards either end, and along its middle.
  const std::uint32_t lot = rng.below(4);
  if (lot == 3) return space.depth_limit;
  return std::min(std::max(depth(), 1U) + lot - 1, space.depth_limit.value_or(~0U));
}

}  // namespace brood::detail
