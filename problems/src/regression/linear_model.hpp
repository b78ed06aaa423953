// The model that every formula must beat: ridge regression, with only as many terms as it takes to
// give about the same values, or in a wide table a few inputs that are clearly better.
#pragma once

#include <cstddef>

#include "forms.hpp"

namespace brood::detail {

/// It passes the rules' limits, up to `max_size`, only if it would otherwise lose much.
Form linear_model(const Samples& training, const FormulaRules& rules, std::size_t max_size);

}  // namespace brood::detail
