#pragma once

#include <brood/internal/formula.hpp>
#include <span>

namespace brood::detail {

/// Folds constants, collects like terms and factors, and cancels. With `expand` it multiplies out
/// short sums, and otherwise it takes out common factors. This is algebra: the rounding may change,
/// and x/x becomes 1 where x is 0 too. An input less one of `origins` stays as it is.
Formula simplified(const Formula& formula, bool expand, std::span<const double> origins = {});

/// Keeps its shape, but for constants that can be worked out or need not be written, and a + -1.
Formula folded(Formula formula);

}  // namespace brood::detail
