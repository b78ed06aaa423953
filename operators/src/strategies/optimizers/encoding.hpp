#pragma once

#include <span>
#include <vector>

#include <brood/problem.hpp>

#include "cube.hpp"
#include "optimizer.hpp"

namespace brood::detail {

/// A task on Reals as an optimiser sees it: a cube of the variables that are not fixed, a cost to
/// minimise, and inequalities.
class Encoding {
 public:
  /// Throws InputError for a task with state.
  explicit Encoding(const Task& task);

  [[nodiscard]] const Domain& domain() const { return domain_; }
  [[nodiscard]] const Reals& space() const { return space_; }
  /// One for each gene.
  [[nodiscard]] const std::vector<Edge>& edges() const { return edges_; }

  void decode(const Vector& x, std::span<double> genome) const;
  [[nodiscard]] Vector encode(std::span<const double> genome) const;
  /// Gives `trial` the values of that fitness.
  void assign(Trial& trial, std::span<const double> fitness) const;

 private:
  Reals space_;
  Ordering ordering_;
  std::vector<Edge> edges_;
  Domain domain_;
};

}  // namespace brood::detail
