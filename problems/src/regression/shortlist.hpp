#pragma once

#include <cstddef>
#include <vector>

#include <brood/archive.hpp>
#include <brood/internal/formula.hpp>

namespace brood::detail {

/// A run's result. Each formula is larger and better than the one before, and needs no scaling.
struct Shortlist {
  std::vector<Formula> formulas;
  std::size_t chosen = 0;

  void save(Archive& archive) const;
  /// Throws InputError unless the archive holds formulas of so many inputs.
  static Shortlist load(const Archive& archive, std::uint32_t inputs);
};

}  // namespace brood::detail
