#include "support/formulas.hpp"

#include <array>
#include <cmath>

namespace brood::test {
namespace {

const std::vector<std::string> kInputs{"a", "b", "c"};

}  // namespace

Formula formula(const std::string& text) { return detail::read_formulas(text, kInputs).at(0); }

std::string text_of(const Formula& formula) {
  return detail::Notation::plain(kInputs).write(formula);
}

Formula random_formula(Rng& rng, std::uint32_t inputs, int depth) {
  if (depth == 0 || rng.chance(0.1)) {
    if (rng.chance(0.3)) return Formula::constant(rng.chance(0.1) ? -1 : rng.uniform(-3, 3));
    return {Node::input(rng.below(inputs))};
  }
  const Programs space = real_programs(inputs);
  Formula made{space.functions.at(rng.below(rng.chance(0.5) ? 4 : space.function_count))};
  while (made.operands.size() < made.node.arity())
    made.operands.push_back(random_formula(rng, inputs, depth - 1));
  return made;
}

double value_of(const Formula& formula, std::span<const float> inputs) {
  if (formula.node.is_constant()) return formula.value;
  if (formula.operands.empty()) return inputs[formula.node.index()];
  const double a = value_of(formula.operands.front(), inputs);
  const double b = formula.operands.size() > 1 ? value_of(formula.operands.back(), inputs) : 0;
  return std::array{a + b,
                    a - b,
                    a * b,
                    a / b,
                    std::pow(a, b),
                    std::fmin(a, b),
                    std::fmax(a, b),
                    a * a,
                    std::sqrt(a),
                    std::exp(a),
                    std::log(a),
                    std::sin(a),
                    std::cos(a),
                    std::tanh(a),
                    std::abs(a),
                    std::asin(a),
                    a / std::hypot(1, b)}
      .at(formula.node.index());
}

std::vector<float> table_of(const Formula& formula, std::size_t rows, float low, float high) {
  Rng rng(rows);
  std::vector<float> table(4 * rows);
  for (std::size_t first = 0; first < table.size(); first += 4) {
    for (std::size_t k = 0; k < 3; ++k) table[first + k] = rng.uniform(low, high);
    table[first + 3] = static_cast<float>(value_of(formula, std::span(table).subspan(first)));
  }
  return table;
}

bool agree(double actual, double expected, double tolerance) {
  if (!std::isfinite(expected))
    return actual == expected || (std::isnan(actual) && std::isnan(expected));
  return std::abs(actual - expected) <= tolerance * (1 + std::abs(expected));
}

}  // namespace brood::test
