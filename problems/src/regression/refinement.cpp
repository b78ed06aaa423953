#include "refinement.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <set>
#include <utility>

#include "calculator.hpp"
#include "front.hpp"
#include "least_squares.hpp"
#include "snapping.hpp"

namespace brood::detail {
namespace {

/// Each way to replace one function with one of its operands.
std::vector<Formula> prunings(const Formula& formula) {
  std::vector<Formula> all = formula.operands;
  for (std::size_t k = 0; k < formula.operands.size(); ++k) {
    for (Formula& operand : prunings(formula.operands[k]))
      all.emplace_back(formula).operands[k] = std::move(operand);
  }
  return all;
}

/// The prunings that still fit a few rows all but exactly. In a*(2 - 1/(c + 0.5))/c, neither of two
/// needless parts can go without the other.
std::vector<Formula> exact_prunings(const Formula& formula, const Samples& samples) {
  using namespace arithmetic;
  constexpr double kMaxLoss = 1e-6;
  const Samples few = samples.first(48);
  std::vector<Formula> all;
  for (Formula& part : prunings(formula)) {
    const Line line = best_line(values_of(part, few.table()), few, RealLoss::mse, false);
    part = fitted(Formula::of(kMul, Formula::constant(line.slope), std::move(part)), few,
                  RealLoss::mse, 3, {});
    if (few.loss(values_of(part, few.table()), RealLoss::mse) < kMaxLoss)
      all.push_back(std::move(part));
  }
  return all;
}

/// Leaves out the rows that gain least on the one before.
Shortlist thinned(std::vector<Form> forms, std::size_t chosen, std::size_t linear) {
  constexpr std::size_t kMaxRows = 12;
  while (forms.size() > kMaxRows) {
    const auto gain = [&](std::size_t i) {
      return i == chosen || i == linear
                 ? std::numeric_limits<double>::infinity()
                 : forms[i - (i - 1 == linear && i > 1 ? 2 : 1)].loss / forms[i].loss;
    };
    std::size_t dullest = 1;
    for (std::size_t i = dullest; i < forms.size(); ++i) {
      if (gain(i) < gain(dullest)) dullest = i;
    }
    forms.erase(forms.begin() + static_cast<std::ptrdiff_t>(dullest));
    if (dullest < chosen) --chosen;
    if (dullest < linear) --linear;
  }
  Shortlist list{.formulas = {}, .chosen = chosen, .linear = linear};
  for (Form& form : forms) list.formulas.push_back(std::move(form.formula));
  return list;
}

/// Adds round forms of the smallest of those whose loss is at most `limit`.
std::vector<Form> with_round_forms(std::vector<Form> forms, double limit, const Samples& samples,
                                   const FormulaRules& rules) {
  std::size_t smallest = std::numeric_limits<std::size_t>::max();
  for (const Form& form : forms) {
    if (form.loss <= limit) smallest = std::min(smallest, form.formula.size());
  }
  for (const Form& form : std::vector(forms)) {
    if (form.loss <= limit && form.formula.size() == smallest)
      std::ranges::move(snapped(form, samples, rules), std::back_inserter(forms));
  }
  return forms;
}

/// Gives `linear` a row, unless another has the same formula, and returns its place.
std::size_t place_linear(std::vector<Form>& forms, const Form& linear) {
  const auto place = std::ranges::find_if(
      forms, [&](const Form& form) { return form.formula.size() >= linear.formula.size(); });
  const auto at = static_cast<std::size_t>(place - forms.begin());
  const auto nodes = [](const Formula& formula) {
    std::vector<Node> all;
    formula.walk([&all](const Formula& part) { all.push_back(part.node); });
    return all;
  };
  const bool is_there =
      place != forms.end() && nodes(place->formula) == nodes(linear.formula) &&
      (linear.formula.size() == 1 || place->loss >= linear.loss * (1 - 1e-3) || place->is_exact());
  if (is_there) {
    place->nats = std::min(place->nats, linear.nats);
  } else {
    forms.insert(place, linear);
  }
  return at;
}

}  // namespace

Shortlist refine(Context& context, std::vector<Formula> found, const Form& linear,
                 const Samples& training, const FormulaRules& rules) {
  constexpr std::size_t kPruningRows = 2048;
  constexpr std::size_t kMaxRounds = 12;
  constexpr std::size_t kMaxPrunedTwice = 30;
  constexpr double kNearLoss = 1.1;
  const Samples few = training.first(kPruningRows);
  Front front(context, rules, few);
  found.push_back(Formula::constant(training.best_constant(rules.scoring.loss)));
  front.add(found, [&](const Formula& formula) { return forms_of(formula, few, rules, 30); });

  // Prunes the chosen formula one part at a time, for as long as that helps.
  for (std::set<std::pair<std::size_t, double>> tried; tried.size() < kMaxRounds;) {
    const std::vector<Form> forms = front.measured();
    const Form& chosen = forms[front.choice(forms)];
    if (!tried.emplace(chosen.formula.size(), chosen.loss).second) break;
    std::vector<Formula> trials = prunings(chosen.formula);
    if (chosen.formula.size() <= kMaxPrunedTwice &&
        rules.squared(chosen.loss) <= rules.rounding->most_error()) {
      for (const Formula& once : prunings(chosen.formula))
        std::ranges::move(exact_prunings(once, few), std::back_inserter(trials));
    }
    trials.push_back(chosen.formula);
    front.add(trials, [&](const Formula& formula) {
      return with_round_forms(forms_of(formula, few, rules, 10), kNearLoss * chosen.loss, few,
                              rules);
    });
  }

  const Samples many = training.first(kChoosingRows);
  if (many.count() > few.count()) {
    front.add(front.take(many), [&](const Form& form) {
      return with_round_forms(forms_of(form.formula, many, rules, 5), kNearLoss * form.loss, many,
                              rules);
    });
  }
  front.add(front.take(many), [&](const Form& form) {
    auto shown = scored(readable(form, training, rules), training, rules);
    if (!shown || shown->exactness < form.exactness) shown = scored(form.formula, training, rules);
    if (shown) shown->is_round = form.is_round;
    return shown ? std::vector{*shown} : std::vector<Form>();
  });
  std::vector<Form> forms = front.measured();
  const std::size_t linear_place = place_linear(forms, linear);
  const std::size_t chosen = front.choice(forms, linear_place);
  return thinned(std::move(forms), chosen, linear_place);
}

}  // namespace brood::detail
