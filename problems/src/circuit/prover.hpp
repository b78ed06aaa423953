#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>

#include "boolean/verifier.hpp"
#include "specification.hpp"

namespace brood::detail {

/// Proves that circuits meet a specification.
class Prover {
 public:
  /// `specification` must outlive it. Throws InputError if the table has no case that matters.
  Prover(Context& context, const Circuits& space, const Specification& specification);

  /// Throws InputError, with a case that shows it, unless the given circuit meets the table.
  void check_given(const std::string& file);
  /// `genome` is on the device. Throws Interrupted on `stop`. With a stop it may also give up.
  bool proves(std::span<const Circuits::Gene> genome, const ShouldStop& stop);
  /// Takes a genome as proved, so that later proofs can build on it.
  void trust(std::span<const Circuits::Gene> genome) { latest_ = space_.decode(genome); }
  /// What a proof consists of, for people.
  [[nodiscard]] std::string method() const;

  /// Fills a table on the device with random cases, and with what is right on them.
  void draw(const BooleanCases& cases) const;

 private:
  Context* context_;
  Circuits space_;
  const Specification* specification_;
  Sampler sampler_;
  std::optional<Verifier<Circuits>> verifier_;
  /// A circuit that is right. The next is likely to be much like it.
  std::optional<Netlist> latest_;
};

}  // namespace brood::detail
