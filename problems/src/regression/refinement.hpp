#pragma once

#include <vector>

#include "forms.hpp"
#include "shortlist.hpp"

namespace brood::detail {

/// Fits, prunes and simplifies what a search has found, and chooses among the results and the
/// `linear` model.
Shortlist refine(Context& context, std::vector<Formula> found, const Form& linear,
                 const Samples& training, const FormulaRules& rules);

}  // namespace brood::detail
