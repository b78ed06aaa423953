#pragma once

#include <brood/detail/formula.hpp>

namespace brood::detail {

/// Folds constants, and collects like terms and factors. With `expand`, it also multiplies out
/// short sums. This is algebra: the rounding may change, and x/x becomes 1 where x is 0 too.
Formula simplified(const Formula& formula, bool expand);

}  // namespace brood::detail
