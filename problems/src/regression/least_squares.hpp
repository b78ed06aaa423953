// Fits a formula's constants in doubles, to the last digit that the rows allow.
#pragma once

#include <cstdint>
#include <span>

#include <brood/internal/formula.hpp>

#include "samples.hpp"

namespace brood::detail {

struct Line {
  double offset = 0;
  double slope = 0;
};

/// The offset and slope that bring `values` nearest to the targets.
Line best_line(std::span<const double> values, const Samples& samples, RealLoss loss,
               bool with_offset);

/// About the mean loss that each row would have if the fit had left it out: Allen's PRESS.
double left_out_loss(const Formula& formula, const Samples& samples, RealLoss loss);
/// The same for any fit with those `values`, in which each row has that share of its own.
double left_out_loss(std::span<const double> values, std::span<const double> leverages,
                     const Samples& samples, RealLoss loss);

/// After up to `steps` of Levenberg and Marquardt's method. Constants among `held` stay.
Formula fitted(Formula formula, const Samples& samples, RealLoss loss, std::uint32_t steps,
               std::span<const double> held);

}  // namespace brood::detail
