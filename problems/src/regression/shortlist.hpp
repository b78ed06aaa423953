#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include <brood/archive.hpp>
#include <brood/internal/formula.hpp>

namespace brood::detail {

/// A run's result. No formula needs scaling. Each is larger and better than the one before, but
/// that the linear model stands wherever its size puts it.
struct Shortlist {
  std::vector<Formula> formulas;
  std::size_t chosen = 0;
  std::optional<std::size_t> linear{};

  void save(Archive& archive) const;
  /// Throws InputError unless the archive holds formulas of so many inputs.
  static Shortlist load(const Archive& archive, std::uint32_t inputs);
};

}  // namespace brood::detail
