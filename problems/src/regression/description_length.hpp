// The choice among formulas, after Rissanen: the nats that it takes to name one, and then each
// row's target with its help. A search tries so many formulas that some fit the noise, but a short
// one is among few.
#pragma once

#include "forms.hpp"

namespace brood::detail {

/// Of the targets, for a model whose mean loss on rows that it was not fitted to is `loss`. Only
/// differences have a meaning.
double target_nats(double loss, const Samples& samples, RealLoss kind);

/// Of the formula itself.
double formula_nats(const Form& form, const Samples& samples, const FormulaRules& rules);

/// The standard error of the difference between two formulas' target_nats(). It is large where a
/// few rows make that difference.
double doubt_between(const Formula& a, const Formula& b, const Samples& samples, RealLoss kind);

double description_length(const Form& form, const Samples& samples, const FormulaRules& rules);

}  // namespace brood::detail
