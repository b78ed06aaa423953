// A formula becomes a sum of products of whole powers, and is then written anew.
#include "simplify.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <optional>
#include <set>
#include <tuple>
#include <utility>

#include "calculator.hpp"
#include "digits.hpp"

namespace brood::detail {
namespace {

using namespace arithmetic;

struct Before {
  bool operator()(const Formula& a, const Formula& b) const { return order(a, b) < 0; }

  static std::strong_ordering order(const Formula& a, const Formula& b) {
    // By their bits, constants have an order even if one is NaN.
    const auto head = [](const Formula& formula) {
      return std::tuple(formula.node.arity(), formula.node.index(),
                        bit_cast<std::uint64_t>(formula.value));
    };
    std::strong_ordering result = head(a) <=> head(b);
    for (std::size_t k = 0; result == 0 && k < a.operands.size(); ++k)
      result = order(a.operands[k], b.operands[k]);
    return result;
  }
};

struct Term {
  double coefficient = 1;
  std::map<Formula, int, Before> powers{};

  [[nodiscard]] bool is_like(const Term& other) const {
    return std::ranges::equal(powers, other.powers, [](const auto& a, const auto& b) {
      return a.second == b.second && Before::order(a.first, b.first) == 0;
    });
  }
  /// Whether its coefficient must be written as a factor.
  [[nodiscard]] bool is_scaled() const { return powers.empty() || std::abs(coefficient) != 1; }
  [[nodiscard]] int degree() const {
    int total = 0;
    for (const auto& [base, power] : powers) total += std::abs(power);
    return total;
  }
};

/// No term has a coefficient of 0.
using Sum = std::vector<Term>;

void add(Sum& sum, Term term) {
  const auto like = std::ranges::find_if(sum, [&](const Term& own) { return own.is_like(term); });
  if (like != sum.end()) {
    term.coefficient += like->coefficient;
    sum.erase(like);
  }
  if (term.coefficient != 0) sum.push_back(std::move(term));
}

Sum sum_of(Term term) {
  Sum sum;
  add(sum, std::move(term));
  return sum;
}

Term atom(Formula base, double coefficient = 1) { return {coefficient, {{std::move(base), 1}}}; }

/// `term` times `factor` to the power of 1 or -1.
Term times(Term term, const Term& factor, int exponent = 1) {
  term.coefficient *= exponent > 0 ? factor.coefficient : 1 / factor.coefficient;
  for (const auto& [base, power] : factor.powers) {
    term.powers[base] += exponent * power;
    if (term.powers[base] == 0) term.powers.erase(base);
  }
  return term;
}

std::optional<double> constant_in(const Sum& sum) {
  if (sum.empty()) return 0;
  if (sum.size() == 1 && sum[0].powers.empty()) return sum[0].coefficient;
  return std::nullopt;
}

bool is_sum(const Formula& formula) { return formula.node == kAdd || formula.node == kSub; }

Formula as_quotient(const Term& term, double coefficient) {
  std::vector<Formula> above;
  std::vector<Formula> below;
  for (const auto& [base, power] : term.powers) {
    // A difference can take the sign.
    const bool turns =
        coefficient < 0 && power % 2 != 0 && base.node == kSub && !is_sum(base.operands[0]);
    if (turns) coefficient = -coefficient;
    (power > 0 ? above : below)
        .push_back(Formula::power(
            turns ? Formula::of(kSub, base.operands[1], base.operands[0]) : base, std::abs(power)));
  }
  if (coefficient != 1 || above.empty())
    above.insert(above.begin(), Formula::constant(coefficient));
  const auto product = [](std::vector<Formula>& factors) {
    Formula all = std::move(factors[0]);
    for (std::size_t k = 1; k < factors.size(); ++k)
      all = Formula::of(kMul, std::move(all), std::move(factors[k]));
    return all;
  };
  return below.empty() ? product(above) : Formula::of(kDiv, product(above), product(below));
}

/// Factors with even powers share one square.
Formula written(const Term& term, double coefficient) {
  Term root;
  Term rest;
  for (const auto& [base, power] : term.powers)
    (power % 2 == 0 ? root : rest).powers[base] = power % 2 == 0 ? power / 2 : power;
  if (root.powers.size() < 2) return as_quotient(term, coefficient);
  const bool is_below =
      std::ranges::all_of(root.powers, [](const auto& factor) { return factor.second < 0; });
  rest.powers[written(times({}, root, is_below ? -1 : 1), 1)] += is_below ? -2 : 2;
  return as_quotient(rest, coefficient);
}

/// The highest degree comes first, unless that would start the sum with a minus.
Formula written(Sum sum) {
  if (sum.empty()) return Formula::constant(0);
  std::ranges::sort(sum, [](const Term& a, const Term& b) {
    if (a.degree() != b.degree()) return a.degree() > b.degree();
    return Before()(written(a, 1), written(b, 1));
  });
  const auto lead = std::ranges::find_if(sum, [](const Term& own) { return own.coefficient > 0; });
  if (lead != sum.end()) std::rotate(sum.begin(), lead, lead + 1);
  Formula all = written(sum[0], sum[0].coefficient);
  for (const Term& term : std::span(sum).subspan(1)) {
    all = Formula::of(term.coefficient < 0 ? kSub : kAdd, std::move(all),
                      written(term, std::abs(term.coefficient)));
  }
  return all;
}

/// Divides by the size of a coefficient where that saves writing one, and returns the divisor.
double take_scale(Sum& sum) {
  if (sum.empty() || !std::ranges::all_of(sum, &Term::is_scaled)) return 1;
  const double scale = std::abs(std::ranges::max(sum, {}, &Term::degree).coefficient);
  for (Term& term : sum) term.coefficient /= scale;
  return scale;
}

/// Divides by the powers that all terms have, and returns those.
Term take_common(Sum& sum) {
  Term common{1, sum.front().powers};
  for (const Term& term : sum) {
    for (auto& [base, power] : common.powers) {
      const auto own = term.powers.find(base);
      const int other = own == term.powers.end() ? 0 : own->second;
      power = power > 0 ? std::clamp(other, 0, power) : std::clamp(other, power, 0);
    }
  }
  std::erase_if(common.powers, [](const auto& factor) { return factor.second == 0; });
  for (Term& term : sum) term = times(std::move(term), common, -1);
  return common;
}

/// What its terms have in common comes out, where it can cancel.
Term as_factor(Sum sum) {
  if (sum.size() <= 1) return sum.empty() ? Term{0} : sum[0];
  const Term common = take_common(sum);
  const double scale = take_scale(sum);
  return times(atom(written(std::move(sum)), scale), common);
}

/// The sum as it stands or, if that is shorter, with factors taken out of the terms that share
/// them.
Formula factored(const Sum& sum) {
  constexpr std::size_t kMaxTerms = 24;
  Formula best = written(sum);
  std::optional<Sum> shorter;
  std::set<Formula, Before> bases;
  for (const Term& term : std::span(sum).first(std::min(sum.size(), kMaxTerms))) {
    for (const auto& [base, power] : term.powers) bases.insert(base);
  }
  for (const Formula& base : bases) {
    Sum sharing;
    Sum others;
    for (const Term& term : sum) (term.powers.contains(base) ? sharing : others).push_back(term);
    if (sharing.size() < 2) continue;
    add(others, as_factor(std::move(sharing)));
    if (Formula other = written(others); other.size() < best.size()) {
      best = std::move(other);
      shorter = std::move(others);
    }
  }
  return shorter ? factored(*shorter) : best;
}

/// Takes whole quarter turns out of an angle's constant, and returns them, from 0 to 3.
int take_quarter_turns(Sum& angle) {
  constexpr double kQuarter = std::numbers::pi / 2;
  constexpr double kMaxPhase = 1e3;
  const auto phase = std::ranges::find(angle, 0, &Term::degree);
  if (phase == angle.end() || !(std::abs(phase->coefficient) < kMaxPhase)) return 0;
  int turns = 0;
  const double rest = std::remquo(phase->coefficient, kQuarter, &turns);
  // A phase that is a round number stays one.
  if (digits_of(phase->coefficient) <= 3 && std::abs(rest) > 0.01) return 0;
  phase->coefficient = rest;
  if (std::abs(rest) < 1e-13) angle.erase(phase);
  return (turns % 4 + 4) % 4;
}

class FormulaSimplifier {
 public:
  FormulaSimplifier(bool expand, std::span<const double> origins)
      : expand_(expand), origins_(origins) {}

  [[nodiscard]] Sum normal(const Formula& formula) const {
    const Node node = formula.node;
    if (node.is_constant()) return sum_of({formula.value});
    if (node.arity() == 0 || is_shifted_input(formula)) return sum_of(atom(formula));
    Sum a = normal(formula.operands.front());
    const Sum b = node.arity() > 1 ? normal(formula.operands.back()) : a;
    if (node == kAdd || node == kSub) {
      for (const Term& term : b) add(a, times(term, {node == kAdd ? 1. : -1.}));
      return a;
    }
    if (node == kMul || node == kSquare) return product(a, b);
    if (node == kDiv) return product(a, {times({}, as_factor(b), -1)});
    const auto first = constant_in(a);
    const auto second = constant_in(b);
    if (first && second) return sum_of({value_of(node, *first, *second)});
    if (node.arity() == 1) return applied(node, std::move(a));
    return sum_of(atom(Formula::of(node, factored(a), factored(b))));
  }

 private:
  [[nodiscard]] bool is_shifted_input(const Formula& formula) const {
    return formula.node == kSub && formula.size() == 3 && formula.operands[1].node.is_constant() &&
           !formula.operands[0].node.is_constant() &&
           std::ranges::find(origins_, formula.operands[1].value) != origins_.end();
  }

  [[nodiscard]] Sum product(const Sum& a, const Sum& b) const {
    constexpr std::size_t kMaxTerms = 16;
    // A constant goes into a sum for free if at most one term there lacks a coefficient.
    const auto absorbs = [](const Sum& sum, const Sum& factor) {
      return constant_in(factor) &&
             static_cast<std::size_t>(std::ranges::count_if(sum, &Term::is_scaled)) + 1 >=
                 sum.size();
    };
    const bool expands = expand_ && a.size() * b.size() <= kMaxTerms;
    if (!expands && !absorbs(a, b) && !absorbs(b, a))
      return without_square_roots(with_one_exponential(times(as_factor(a), as_factor(b))));
    Sum all;
    for (const Term& left : a) {
      for (const Term& right : b) add(all, times(left, right));
    }
    return all;
  }

  [[nodiscard]] Term with_one_exponential(Term term) const {
    const auto is_exponential = [](const auto& factor) { return factor.first.node == kExp; };
    if (std::ranges::count_if(term.powers, is_exponential) < 2) return term;
    Sum exponent;
    for (const auto& factor : term.powers) {
      if (!is_exponential(factor)) continue;
      for (const Term& part : normal(factor.first.operands[0]))
        add(exponent, times(part, {static_cast<double>(factor.second)}));
    }
    std::erase_if(term.powers, is_exponential);
    return exponent.empty() ? term : times(std::move(term), as_factor(applied(kExp, exponent)));
  }

  /// A root that is squared gives way to its operand.
  [[nodiscard]] Sum without_square_roots(Term term) const {
    const auto root = std::ranges::find_if(term.powers, [](const auto& factor) {
      return factor.first.node == kSqrt && std::abs(factor.second) > 1;
    });
    if (root == term.powers.end()) return sum_of(std::move(term));
    const Formula base = root->first;
    const int sign = root->second > 0 ? 1 : -1;
    term = times(std::move(term), {1, {{base, 2}}}, -sign);
    return without_square_roots(times(std::move(term), as_factor(normal(base.operands[0])), sign));
  }

  /// Brings a constant out of the function where it can, to merge with those outside.
  [[nodiscard]] Sum applied(Node function, Sum operand) const {
    double outside = 1;
    if (function == kSqrt || function == kLog || function == kAbs) outside = take_scale(operand);
    if (function == kExp) {
      const auto shift = std::ranges::find(operand, 0, &Term::degree);
      if (shift != operand.end()) {
        outside = std::exp(shift->coefficient);
        operand.erase(shift);
      }
    }
    if (function == kSin || function == kCos) {
      const int turns = take_quarter_turns(operand) + (function == kCos ? 1 : 0);
      function = turns % 2 == 0 ? kSin : kCos;
      outside = turns % 4 < 2 ? 1 : -1;
    }
    const bool is_odd = function == kSin || function == kTanh || function == kAsin;
    const auto is_negative = [](const Term& term) { return term.coefficient < 0; };
    if ((is_odd || function == kCos || function == kAbs) &&
        std::ranges::all_of(operand, is_negative)) {
      for (Term& term : operand) term.coefficient *= -1;
      if (is_odd) outside *= -1;
    }
    const Formula inner = factored(operand);
    const bool undoes =
        (function == kExp && inner.node == kLog) || (function == kLog && inner.node == kExp);
    Sum sum = undoes ? normal(inner.operands[0]) : sum_of(atom(Formula::of(function, inner)));
    if (function != kLog)
      return product(sum, sum_of({function == kSqrt ? std::sqrt(outside) : outside}));
    add(sum, {std::log(outside)});
    return sum;
  }

  bool expand_;
  std::span<const double> origins_;
};

bool is_finite(const Formula& formula) {
  return std::isfinite(formula.value) && std::ranges::all_of(formula.operands, is_finite);
}

}  // namespace

Formula simplified(const Formula& formula, bool expand, std::span<const double> origins) {
  const Sum sum = FormulaSimplifier(expand, origins).normal(formula);
  Formula result = expand ? written(sum) : factored(sum);
  return is_finite(result) ? result : formula;
}

Formula folded(Formula formula) {
  if (formula.operands.empty()) return formula;
  for (Formula& operand : formula.operands) operand = folded(std::move(operand));
  const Formula& a = formula.operands.front();
  const Formula& b = formula.operands.back();
  if (a.node.is_constant() && b.node.is_constant())
    return Formula::constant(value_of(formula.node, a.value, b.value));
  if (formula.node == kMul && b.node.is_constant()) return folded(Formula::of(kMul, b, a));
  if (formula.node == kMul && a.node.is_constant() && a.value == 1) return b;
  if (formula.node == kAdd && a.node.is_constant()) return folded(Formula::of(kAdd, b, a));
  if (is_sum(formula) && b.node.is_constant() && b.value <= 0)
    return b.value == 0
               ? a
               : Formula::of(formula.node == kAdd ? kSub : kAdd, a, Formula::constant(-b.value));
  return formula;
}

}  // namespace brood::detail
