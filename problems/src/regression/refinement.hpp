#pragma once

#include <vector>

#include "forms.hpp"
#include "shortlist.hpp"

namespace brood::detail {

/// Fits, prunes and simplifies what a search has found, and chooses one of the results.
Shortlist refine(Context& context, std::vector<Formula> found, const Samples& training,
                 const FormulaRules& rules);

}  // namespace brood::detail
