#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "optimizer.hpp"

namespace brood::detail {

/// A linear, a separable or a full quadratic function, whichever the data can carry, fitted by
/// least squares (Hansen, 2019).
class QuadraticModel {
 public:
  /// The coefficients of a full one.
  static std::size_t terms(std::size_t size) { return (size + 1) * (size + 2) / 2; }

  /// `trials` are best first, and count less and less. Nothing if they are too few or too alike.
  static std::optional<QuadraticModel> fit(std::span<const Trial> trials);

  /// The residuals' deviation over that of the costs.
  [[nodiscard]] double misfit() const { return misfit_; }
  /// Up to a constant.
  [[nodiscard]] double operator()(const Vector& x) const;
  /// Nothing unless it curves upwards in every direction.
  [[nodiscard]] std::optional<Vector> minimum() const;

 private:
  /// 1, each coordinate, each square and each product of two, as far as `to` has room.
  static void expand(const Vector& x, std::span<double> to);

  std::size_t size_ = 0;
  Vector coefficients_;
  double misfit_ = 0;
};

}  // namespace brood::detail
