#pragma once

#include <vector>

#include "forms.hpp"

namespace brood::detail {

/// A law's constants are often 1, 2 or 1/2, which noise hides. Gives the formula with such values
/// wherever the rows cannot tell them from the fitted ones, or nothing if there is no such place.
std::vector<Form> snapped(const Form& form, const Samples& samples, const FormulaRules& rules);

}  // namespace brood::detail
