// A shortlist with its scores, as a verdict and as pictures.
#pragma once

#include <optional>
#include <vector>

#include <brood/problem.hpp>

#include "export.hpp"
#include "samples.hpp"
#include "shortlist.hpp"

namespace brood::detail {

/// It refers to the list and the rows that it is given.
struct FormulaScores {
  const Shortlist& list;
  Columns columns;
  RealLoss loss;
  /// Either may have no rows.
  Samples training;
  Samples validation;

  /// Solved if there is a validation, and the chosen formula leaves only the rounding of `all` rows
  /// or, with a `tolerance`, at most that share of the validation's variance.
  [[nodiscard]] Verdict verdict(const Samples& all, std::optional<double> tolerance) const;
  [[nodiscard]] std::vector<Figure> figures() const;
};

}  // namespace brood::detail
