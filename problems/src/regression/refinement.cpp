#include "refinement.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "digits.hpp"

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

/// Its nodes, and a third for each digit: 2*t + 5 is shorter than 2.0000000029411764*t.
int description_length(const Formula& formula) {
  auto thirds = static_cast<int>(3 * formula.size());
  for (const double constant : formula.constants()) thirds += digits_of(constant);
  return thirds;
}

/// The best formula of each size, and the shortest exact one.
class Front {
 public:
  Front(Context& context, const FormulaRules& rules) : context_(&context), rules_(&rules) {}

  /// Enters what `forms` makes of each item, on all threads.
  template <class Item, class Forms>
  void add(const std::vector<Item>& items, const Forms& forms) {
    std::vector<std::vector<Form>> made(items.size());
    Engine::parallel_for(*context_, items.size(), 1, [&](std::size_t i, std::size_t end) {
      for (; i < end; ++i) made[i] = forms(items[i]);
    });
    for (std::vector<Form>& some : made) {
      for (Form& form : some) enter(std::move(form));
    }
  }

  /// Each is larger and better than the one before.
  [[nodiscard]] std::vector<Form> forms() const {
    std::vector<Form> all;
    for (const auto& [size, form] : best_) {
      if (exact_ && size >= exact_->formula.size()) break;
      if (all.empty() || counted(form) < counted(all.back())) all.push_back(form);
    }
    if (exact_) all.push_back(*exact_);
    return all;
  }

  /// Empties it, so that other rows can judge them.
  std::vector<Form> take() {
    std::vector<Form> all = forms();
    best_.clear();
    exact_.reset();
    return all;
  }

  /// Chooses an exact formula, or else the smallest that is right to the table's digits. Failing
  /// both, it goes by the Bayesian information criterion, counting two nodes as a parameter.
  [[nodiscard]] std::size_t choice(const std::vector<Form>& forms, const Samples& samples) const {
    constexpr double kMinGain = 0.002;  // Of a node, however many rows there are.
    if (forms.back().is_exact() && rules_->tolerance == 0) return forms.size() - 1;
    const auto law = std::ranges::find_if(forms, [&](const Form& form) {
      return squared(form.loss) <= rules_->rounding->most_error() &&
             rules_->rounding->is_within_digits(form.formula, samples);
    });
    if (law != forms.end() && !forms.back().is_exact()) return law - forms.begin();
    const auto rows = static_cast<double>(samples.count());
    const double price = std::max(std::log(rows) / (2 * rows), kMinGain);
    const auto cost = [&](const Form& form) {
      return std::log(counted(form)) + price * static_cast<double>(form.formula.size());
    };
    return std::ranges::min_element(forms, {}, cost) - forms.begin();
  }

 private:
  [[nodiscard]] double squared(double loss) const {
    return rules_->scoring.loss == RealLoss::mse ? loss : loss * loss;
  }

  /// Half the tolerance leaves room for the held-out rows to come out a little worse.
  [[nodiscard]] double counted(const Form& form) const {
    return std::max(squared(form.loss), rules_->tolerance / 2);
  }

  void enter(Form form) {
    const auto plainness = [](const Form& own) {
      return std::tuple(description_length(own.formula), own.formula.constants().size());
    };
    if (form.is_exact()) {
      if (!exact_ || std::tuple(exact_->exactness, plainness(form)) <
                         std::tuple(form.exactness, plainness(*exact_)))
        exact_ = std::move(form);
      return;
    }
    const auto [held, fresh] = best_.try_emplace(form.formula.size(), form);
    if (!fresh && std::tuple(counted(form), plainness(form)) <
                      std::tuple(counted(held->second), plainness(held->second)))
      held->second = std::move(form);
  }

  Context* context_;
  const FormulaRules* rules_;
  std::map<std::size_t, Form> best_;
  std::optional<Form> exact_;
};

/// Leaves out the rows that gain least on the one before.
Shortlist thinned(std::vector<Form> forms, std::size_t chosen) {
  constexpr std::size_t kMaxRows = 12;
  while (forms.size() > kMaxRows) {
    const auto gain = [&](std::size_t i) { return forms[i - 1].loss / forms[i].loss; };
    std::size_t dullest = chosen == 1 ? 2 : 1;
    for (std::size_t i = dullest; i < forms.size(); ++i) {
      if (i != chosen && gain(i) < gain(dullest)) dullest = i;
    }
    forms.erase(forms.begin() + static_cast<std::ptrdiff_t>(dullest));
    if (dullest < chosen) --chosen;
  }
  Shortlist list{.formulas = {}, .chosen = chosen};
  for (Form& form : forms) list.formulas.push_back(std::move(form.formula));
  return list;
}

}  // namespace

Shortlist refine(Context& context, std::vector<Formula> found, const Samples& training,
                 const FormulaRules& rules) {
  constexpr std::size_t kPruningRows = 2048;
  constexpr std::size_t kFittingRows = 32'768;
  constexpr std::size_t kMaxRounds = 12;
  Front front(context, rules);
  const Samples few = training.first(kPruningRows);
  found.push_back(Formula::constant(training.spread().mean));
  front.add(found, [&](const Formula& formula) { return forms_of(formula, few, rules, 30); });

  // Prunes the chosen formula one part at a time, for as long as that helps.
  for (std::set<std::pair<std::size_t, double>> tried; tried.size() < kMaxRounds;) {
    const std::vector<Form> forms = front.forms();
    const Form& chosen = forms[front.choice(forms, few)];
    if (!tried.emplace(chosen.formula.size(), chosen.loss).second) break;
    front.add(prunings(chosen.formula),
              [&](const Formula& formula) { return forms_of(formula, few, rules, 10); });
  }

  const Samples many = training.first(kFittingRows);
  if (many.count() > few.count()) {
    front.add(front.take(),
              [&](const Form& form) { return forms_of(form.formula, many, rules, 5); });
  }
  front.add(front.take(), [&](const Form& form) {
    auto shown = scored(readable(form, training, rules), training, rules);
    if (!shown || shown->exactness < form.exactness) shown = scored(form.formula, training, rules);
    return shown ? std::vector{*shown} : std::vector<Form>();
  });
  const std::vector<Form> forms = front.forms();
  return thinned(forms, front.choice(forms, many));
}

}  // namespace brood::detail
