#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "ranking.hpp"

namespace brood::detail {

/// NSGA-II's order (Deb, Pratap, Agarwal and Meyarivan, 2002) as one merit: an earlier Pareto front
/// is better and, within a front, more room between an individual's neighbours.
class ParetoRanking {
 public:
  ParetoRanking() = default;
  ParetoRanking(Context& context, std::size_t size, std::size_t objectives);

  /// Only the fronts that hold the best `needed` are told apart; later ones share the next.
  void assign(const Population& population, std::size_t needed, std::span<double> merit);

 private:
  void sort_into_fronts(const Population& population, std::size_t needed, std::span<double> merit);

  std::size_t objectives_ = 0;
  Ranking ranking_;
  /// Each individual's merit in each objective.
  Buffer<double> merits_;
  /// One objective's merits, or anything else to sort by.
  Buffer<double> column_;
  Buffer<double> crowding_;
  Buffer<std::uint32_t> fronts_;
  Buffer<std::uint32_t> scratch_;
  Buffer<std::uint64_t> counter_;
};

}  // namespace brood::detail
