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
Line best_line(std::span<const double> values, const Samples& samples, bool with_offset);

/// After up to `steps` of Levenberg and Marquardt's method. Constants among `held` stay.
Formula fitted(Formula formula, const Samples& samples, RealLoss loss, std::uint32_t steps,
               std::span<const double> held);

}  // namespace brood::detail
