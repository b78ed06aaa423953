#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <brood/population.hpp>
#include <brood/problem.hpp>

#include "ranking.hpp"

namespace brood::detail {

/// Ranks by how many others are both fitter and no larger. Among individuals whose fitness agrees
/// to six digits, all but the smallest are taken for copies, and come last.
class SizeRanking {
 public:
  SizeRanking() = default;
  SizeRanking(Context& context, std::size_t size);

  void assign(const Population& population, std::span<double> merit);

 private:
  Ranking ranking_;
  /// Each individual's size class, in the order of fitness.
  Buffer<std::uint8_t> classes_;
  /// For each stretch of that order and each class, how many earlier individuals are in no larger
  /// class.
  Buffer<std::uint32_t> counts_;
};

}  // namespace brood::detail
