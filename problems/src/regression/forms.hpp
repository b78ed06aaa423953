// The ways to write one formula that a search has found, each fitted and scored in doubles.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "bounds.hpp"
#include "rounding.hpp"
#include "standardization.hpp"

namespace brood::detail {

/// The most rows that a result is fitted to, and chosen by.
inline constexpr std::size_t kChoosingRows = 32'768;

/// What a result must keep to, and is judged by.
struct FormulaRules {
  RealScoring scoring;
  /// Of a formula as it is shown.
  std::size_t max_size;
  std::size_t max_depth;
  /// A share of the variance that counts as no error.
  double tolerance;
  const Standardization* standardization;
  const Rounding* rounding;
  const InputBounds* bounds;
  /// The share by which the loss of a formula with a pole counts as larger.
  double pole_penalty;

  /// What compares with a share of the variance.
  [[nodiscard]] double squared(double loss) const {
    return scoring.loss == RealLoss::mae ? loss * loss : loss;
  }
  /// Half the tolerance leaves room for the held-out rows to come out a little worse.
  [[nodiscard]] double tolerated_loss() const {
    return scoring.loss == RealLoss::mae ? std::sqrt(tolerance / 2) : tolerance / 2;
  }
};

struct Form {
  Formula formula;
  /// In the samples' units.
  double loss;
  Exactness exactness;
  /// Whether interval arithmetic bounds it over the inputs' range.
  bool bounded = true;
  /// Whether its constants were snapped() to round values.
  bool is_round = false;
  /// Its description_length(), once that is known.
  std::optional<double> nats{};

  [[nodiscard]] bool is_exact() const { return exactness != Exactness::none; }
};

/// Fits `formula`, with an offset and a slope if the rules scale, and then simplifies and rounds it
/// in several ways. Gives those that are finite and within the limits.
std::vector<Form> forms_of(const Formula& formula, const Samples& samples,
                           const FormulaRules& rules, std::uint32_t steps);

/// The best sum of a term for each input, without those that add nothing. Doubles see here what the
/// search's floats cannot, as in a + b where b is a billionth of a. None if there are many inputs.
std::optional<Formula> linear_formula(const Samples& samples, const FormulaRules& rules);

/// Whether it takes more digits to write than the targets do, so that a perfect fit proves nothing.
bool may_memorize(const Formula& formula, const Samples& samples);

/// The formula as it stands, unless it breaks the rules.
std::optional<Form> scored(Formula formula, const Samples& samples, const FormulaRules& rules);

/// Without the digits that the rows give no reason for.
Formula readable(const Form& form, const Samples& samples, const FormulaRules& rules);

}  // namespace brood::detail
