// Every loss is minimised by least squares: near a prediction, a parabola stands in for it.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include <brood/evaluators/real.hpp>
#include <brood/math.hpp>

namespace brood::detail {

/// Moving the prediction by d makes the loss about `loss + weight*((error - d)^2 - error^2)`.
template <class Number>
struct Parabola {
  Number loss;
  Number weight;
  Number error;
};

/// An absolute error below `floor` gets no more weight, or it would hold the fit back.
template <class Number>
BROOD_HD Parabola<Number> parabola_at(RealLoss loss, Number prediction, Number target,
                                      Number floor) {
  const Number error = target - prediction;
  if (loss == RealLoss::mse) return {error * error, 1, error};
  if (loss == RealLoss::mae) return {std::fabs(error), 1 / (2 * (std::fabs(error) + floor)), error};

  // A row that is confidently wrong has no curvature, and Newton's step would have no end.
  constexpr auto kMinVariance = static_cast<Number>(1e-3);
  const Number size = std::fabs(prediction);
  // NOLINTNEXTLINE(misc-redundant-expression): false for NaN
  const Number odds = math::exp(size == size ? -size : 0);
  const Number likelier = 1 / (1 + odds);
  const Number miss = target - (prediction < 0 ? odds * likelier : likelier);
  const Number variance = std::max(odds * likelier * likelier, kMinVariance * std::fabs(miss)) +
                          static_cast<Number>(1e-20);
  return {(size + prediction) / 2 - target * prediction + math::log(1 + odds), variance / 2,
          miss / variance};
}

/// Calls `body` with the loss as a constant, so that a loop over rows need not ask.
template <class Body>
BROOD_HD void with_loss(RealLoss loss, Body body) {
  using enum RealLoss;
  if (loss == mse) return body(std::integral_constant<RealLoss, mse>());
  if (loss == mae) return body(std::integral_constant<RealLoss, mae>());
  body(std::integral_constant<RealLoss, logistic>());
}

}  // namespace brood::detail
