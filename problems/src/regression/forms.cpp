#include "forms.hpp"

#include <algorithm>
#include <cmath>

#include "calculator.hpp"
#include "digits.hpp"
#include "least_squares.hpp"
#include "simplify.hpp"

namespace brood::detail {
namespace {

using namespace arithmetic;

/// Rows enough to tell how many digits a constant needs.
constexpr std::size_t kTellingRows = 1024;

/// Any function of one indicator is a line, which reads better than cos([sex = "male"]).
Formula with_plain_indicators(Formula formula, const InputBounds& bounds) {
  const std::vector<std::size_t> inputs = formula.inputs();
  const Node node = formula.node;
  if (inputs.size() == 1 && bounds.is_indicator(inputs[0]) && node.arity() > 0 && node != kAdd &&
      node != kSub && node != kMul) {
    std::vector<double> cells(2 * (inputs[0] + 1));
    cells.back() = 1;
    const std::vector<double> ends = values_of(formula, rows(std::span(cells), inputs[0] + 1));
    const Formula input{Node::input(static_cast<std::uint32_t>(inputs[0]))};
    if (std::isfinite(ends[1] - ends[0]))
      return Formula::of(kAdd, Formula::of(kMul, Formula::constant(ends[1] - ends[0]), input),
                         Formula::constant(ends[0]));
  }
  for (Formula& operand : formula.operands)
    operand = with_plain_indicators(std::move(operand), bounds);
  return formula;
}

class FormMaker {
 public:
  FormMaker(const Samples& samples, const FormulaRules& rules, std::uint32_t steps)
      : samples_(&samples),
        rules_(&rules),
        steps_(steps),
        origins_(rules.standardization->origins()) {}

  std::vector<Form> make(const Formula& formula) {
    if (!rules_->scoring.linear_scaling) {
      add(fit(formula));
      return forms_;
    }
    constexpr double kSmallLoss = 1e-4;
    const Formula full = fit(scaled(formula, true));
    const bool within_limits = add(full);
    const Formula& inner = full.operands[0].operands[1];
    const Formula sloped = scaled(inner, false);
    // A small offset may be needless, so the formula is also fitted without one.
    if (!within_limits || loss_of(sloped) <= 2 * loss_of(full) + kSmallLoss) add(fit(sloped));
    if (!within_limits) {
      add(fit(Formula::of(kAdd, inner, full.operands[1])));
      add(fit(inner));
    }
    return forms_;
  }

 private:
  [[nodiscard]] double loss_of(const Formula& formula) const {
    return samples_->loss(values_of(formula, samples_->table()), rules_->scoring.loss);
  }

  [[nodiscard]] Formula fit(const Formula& formula) const {
    return fitted(formula, *samples_, rules_->scoring.loss, steps_, origins_);
  }

  [[nodiscard]] Formula scaled(const Formula& formula, bool with_offset) const {
    const Line line = best_line(values_of(formula, samples_->table()), *samples_,
                                rules_->scoring.loss, with_offset);
    const Formula sloped = Formula::of(kMul, Formula::constant(line.slope), formula);
    return with_offset ? Formula::of(kAdd, sloped, Formula::constant(line.offset)) : sloped;
  }

  /// Returns whether some form of it is within the limits.
  bool add(const Formula& formula) {
    const std::size_t before = forms_.size();
    for (const bool expand : {false, true}) {
      for (const std::span<const double> kept : {std::span<const double>(), {origins_}}) {
        const Formula simple = simplified(formula, expand, kept);
        offer(simple);
        offer(simplified(rounded(rounded(simple, 3, 1e-4), 5, 1e-6), expand, kept));
        if (origins_.empty()) break;
      }
    }
    // Keeps the unsimplified form where simplifying made the loss worse by more than rounding.
    offer(folded(formula), 1.001);
    return forms_.size() > before;
  }

  void offer(const Formula& formula, double handicap = 1) {
    const auto same = [&](const Formula& other) {
      return other.size() == formula.size() && other.constants() == formula.constants();
    };
    if (std::ranges::any_of(offered_, same)) return;
    offered_.push_back(formula);

    // An exact formula may shrink into the limits once its constants are round.
    FormulaRules unlimited = *rules_;
    unlimited.max_size = unlimited.max_depth = Formula::kMaxNodes;
    std::optional<Form> form = scored(formula, *samples_, unlimited);
    if (form && form->is_exact()) {
      for (const Formula& tidy : tidied(*form)) {
        if (auto shorter = scored(tidy, *samples_, *rules_)) forms_.push_back(std::move(*shorter));
      }
    }
    if (!form || formula.size() > rules_->max_size || formula.depth() > rules_->max_depth) return;
    form->loss *= handicap;
    forms_.push_back(std::move(*form));
  }

  /// With 0 for each constant that fitting has only brought near it.
  [[nodiscard]] Formula without_traces(const Form& exact) const {
    const Samples some = samples_->first(kTellingRows);
    Formula formula = exact.formula;
    for (std::size_t k = 0; k < formula.constants().size(); ++k) {
      std::vector<double> constants = formula.constants();
      constants[k] = 0;
      Formula other = formula.with_constants(constants);
      if (rules_->rounding->exactness(other, some) >= exact.exactness) formula = std::move(other);
    }
    return formula;
  }

  /// Holds the constants that are round but for the last digits, and fits the others anew.
  [[nodiscard]] std::vector<Formula> tidied(const Form& exact) const {
    constexpr int kRoundDigits = 6;
    const Formula snapped = rounded(without_traces(exact), kRoundDigits, 1e-9);
    std::vector<double> held = snapped.constants();
    std::erase_if(held, [](double constant) { return digits_of(constant) > kRoundDigits; });
    held.insert(held.end(), origins_.begin(), origins_.end());
    std::vector<Formula> all;
    for (const Formula& start : {exact.formula, fitted(snapped, samples_->first(kTellingRows),
                                                       rules_->scoring.loss, 2, held)}) {
      const Formula simple =
          simplified(readable({start, 0, exact.exactness}, *samples_, *rules_), false, origins_);
      all.push_back(readable({simple, 0, exact.exactness}, *samples_, *rules_));
    }
    return all;
  }

  const Samples* samples_;
  const FormulaRules* rules_;
  std::uint32_t steps_;
  std::vector<double> origins_;
  std::vector<Formula> offered_;
  std::vector<Form> forms_;
};

}  // namespace

std::vector<Form> forms_of(const Formula& formula, const Samples& samples,
                           const FormulaRules& rules, std::uint32_t steps) {
  const Formula plain = with_plain_indicators(formula, *rules.bounds);
  std::vector<Form> forms = FormMaker(samples, rules, steps).make(plain);
  // Only if the limits leave no room for the lines.
  if (forms.empty() && plain.size() > formula.size())
    forms = FormMaker(samples, rules, steps).make(formula);
  return forms;
}

std::optional<Formula> linear_formula(const Samples& samples, const FormulaRules& rules) {
  constexpr std::size_t kMaxInputs = 32;
  constexpr double kNegligible = 1e-13;
  const std::size_t inputs = samples.table().width - 1;
  if (rules.scoring.loss == RealLoss::logistic || inputs > kMaxInputs ||
      samples.count() < 2 * inputs + 2)
    return std::nullopt;
  const Samples some = samples.first(kTellingRows);
  Formula sum = Formula::constant(samples.spread().mean);
  for (std::uint32_t k = 0; k < inputs; ++k) {
    const Formula input = rules.standardization->with_user_inputs({Node::input(k)});
    sum = Formula::of(kAdd, sum, Formula::of(kMul, Formula::constant(0), input));
  }
  sum = fitted(sum, some, RealLoss::mse, 8, rules.standardization->origins());

  std::optional<Formula> kept;
  for (; sum.node == kAdd; sum = Formula(sum.operands[0])) {
    const Formula& term = sum.operands[1];
    if (spread_of(values_of(term, some.table())).deviation <= kNegligible * samples.unit())
      continue;
    kept = kept ? Formula::of(kAdd, term, *kept) : term;
  }
  if (kept && !rules.scoring.linear_scaling) kept = Formula::of(kAdd, *kept, sum);
  return kept;
}

bool may_memorize(const Formula& formula, const Samples& samples) {
  // A long target counts for less than the long constant that would meet it.
  constexpr int kMaxDigits = 10;
  auto left = static_cast<int>(formula.size() - 1);
  for (const double constant : formula.constants()) left += digits_of(constant);
  for (std::size_t row = 0; row < samples.count() && left > 0; ++row)
    left -= std::clamp(digits_of(samples.target(row)), 2, kMaxDigits);
  return left > 0;
}

std::optional<Form> scored(Formula formula, const Samples& samples, const FormulaRules& rules) {
  const auto finite = [](double constant) { return std::isfinite(constant); };
  if (formula.size() > rules.max_size || formula.depth() > rules.max_depth ||
      !std::ranges::all_of(formula.constants(), finite))
    return std::nullopt;
  const std::vector<double> values = values_of(formula, samples.table());
  const double loss = samples.loss(values, rules.scoring.loss);
  if (std::isnan(loss)) return std::nullopt;
  const bool near =
      rules.scoring.loss != RealLoss::logistic &&
      samples.loss(values, RealLoss::mse) <=
          rules.rounding->most_error() + rules.standardization->float_error(samples) &&
      !may_memorize(formula, samples);
  const Exactness exactness = near ? rules.rounding->exactness(formula, samples) : Exactness::none;
  const bool bounded = rules.bounds->contain(formula);
  return Form{std::move(formula), loss, exactness, bounded};
}

Formula readable(const Form& form, const Samples& samples, const FormulaRules& rules) {
  const Samples some = samples.first(kTellingRows);
  if (form.is_exact()) {
    return shortened(form.formula, [&](const Formula& other) {
      return rules.rounding->exactness(other, some) >= form.exactness;
    });
  }
  const std::vector<double> values = values_of(form.formula, some.table());
  const double error = rules.squared(form.loss);
  // An exact law's constants may be rounded within their standard errors. With noise, rounding must
  // hardly change the loss.
  const auto doubt = static_cast<double>(6 + 2 * form.formula.constants().size()) /
                     static_cast<double>(samples.count());
  const bool law = rules.scoring.loss != RealLoss::logistic &&
                   rules.rounding->is_within_digits(form.formula, some);
  return shortened(form.formula, [&](const Formula& other) {
    const std::vector<double> others = values_of(other, some.table());
    double change = 0;
    for (std::size_t row = 0; row < some.count(); ++row)
      change += std::pow((others[row] - values[row]) / some.unit(rules.scoring.loss), 2);
    return change <= (law ? doubt : 1e-4) * error * static_cast<double>(some.count()) &&
           (!law || rules.rounding->is_within_digits(other, some));
  });
}

}  // namespace brood::detail
