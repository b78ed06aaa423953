#pragma once

#include <brood/internal/formula.hpp>
#include <span>

namespace brood::detail {

/// Folds constants, and collects like terms and factors. With `expand`, it also multiplies out
/// short sums. This is algebra: the rounding may change, and x/x becomes 1 where x is 0 too.
/// An input less one of `origins` stays as it is.
Formula simplified(const Formula& formula, bool expand, std::span<const double> origins = {});

}  // namespace brood::detail
