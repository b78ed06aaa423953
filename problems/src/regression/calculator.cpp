#include "calculator.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace brood::detail {
namespace {

using namespace arithmetic;

/// Calls `use(value, by_a, by_b)` with a function of (a, b), and its derivatives as functions of
/// (a, b, value). For one operand, b is a.
template <class Use>
void with_function(Node node, const Use& use) {
  using D = double;
  const auto one = [](D, D, D) { return 1.0; };
  const auto unary = [&](auto value, auto by_a) { use(value, by_a, one); };
  const auto if_a = [](D a, D, D v) { return v == a ? 1.0 : 0.0; };
  const auto if_b = [](D a, D, D v) { return v == a ? 0.0 : 1.0; };
  // clang-format off
  switch (node.index()) {
    case kAdd.index(): return use([](D a, D b) { return a + b; }, one, one);
    case kSub.index(): return use([](D a, D b) { return a - b; }, one, [](D, D, D) { return -1.0; });
    case kMul.index(): return use([](D a, D b) { return a * b; }, [](D, D b, D) { return b; },
                                  [](D a, D, D) { return a; });
    case kDiv.index(): return use([](D a, D b) { return a / b; }, [](D, D b, D) { return 1 / b; },
                                  [](D, D b, D v) { return -v / b; });
    case kPow.index(): return use([](D a, D b) { return std::pow(a, b); },
                                  [](D a, D b, D v) { return b * v / a; },
                                  [](D a, D, D v) { return v * std::log(a); });
    case kMin.index(): return use([](D a, D b) { return std::fmin(a, b); }, if_a, if_b);
    case kMax.index(): return use([](D a, D b) { return std::fmax(a, b); }, if_a, if_b);
    case kSquare.index(): return unary([](D a, D) { return a * a; }, [](D a, D, D) { return 2 * a; });
    case kSqrt.index(): return unary([](D a, D) { return std::sqrt(a); }, [](D, D, D v) { return 0.5 / v; });
    case kExp.index(): return unary([](D a, D) { return std::exp(a); }, [](D, D, D v) { return v; });
    case kLog.index(): return unary([](D a, D) { return std::log(a); }, [](D a, D, D) { return 1 / a; });
    case kSin.index(): return unary([](D a, D) { return std::sin(a); }, [](D a, D, D) { return std::cos(a); });
    case kCos.index(): return unary([](D a, D) { return std::cos(a); }, [](D a, D, D) { return -std::sin(a); });
    case kTanh.index(): return unary([](D a, D) { return std::tanh(a); }, [](D, D, D v) { return 1 - v * v; });
    case kAsin.index(): return unary([](D a, D) { return std::asin(a); }, [](D a, D, D) { return 1 / std::sqrt(1 - a * a); });
    case kAq.index(): return use([](D a, D b) { return a / std::sqrt(1 + b * b); },
                                 [](D, D b, D) { return 1 / std::sqrt(1 + b * b); },
                                 [](D, D b, D v) { return -v * b / (1 + b * b); });
    default: return unary([](D a, D) { return std::abs(a); }, [](D a, D, D) { return std::copysign(1.0, a); });
  }
  // clang-format on
}

/// A formula's nodes in prefix order, with each one's values on a tile of rows. Derivatives flow
/// back from the root, as in reverse-mode automatic differentiation.
class Tape {
 public:
  static constexpr std::size_t kTile = 128;

  struct Step {
    Node node;
    double constant;
    /// The place of the last operand. The first comes next.
    std::size_t last;
    std::array<double, kTile> values;
    /// Of the root by this node.
    std::array<double, kTile> derivatives;
  };

  explicit Tape(const Formula& formula) {
    steps_.reserve(formula.size());
    record(formula);
  }

  [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

  void forward(Rows<const double> tile) {
    for (std::size_t i = steps_.size(); i-- > 0;) {
      Step& step = steps_[i];
      if (step.node.arity() == 0) {
        for (std::size_t row = 0; row < tile.count; ++row)
          step.values[row] = step.node.is_constant() ? step.constant : tile[row][step.node.index()];
        continue;
      }
      const auto& a = steps_[i + 1].values;
      const auto& b = steps_[step.last].values;
      with_function(step.node, [&](auto value, auto /*by_a*/, auto /*by_b*/) {
        for (std::size_t row = 0; row < tile.count; ++row) step.values[row] = value(a[row], b[row]);
      });
    }
  }

  void backward(std::size_t rows) {
    steps_.front().derivatives.fill(1);
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const Step& step = steps_[i];
      if (step.node.arity() == 0) continue;
      Step& a = steps_[i + 1];
      Step& b = steps_[step.last];
      const auto chain = [&](Step& to, auto by) {
        for (std::size_t row = 0; row < rows; ++row) {
          to.derivatives[row] =
              step.derivatives[row] * by(a.values[row], b.values[row], step.values[row]);
        }
      };
      with_function(step.node, [&](auto /*value*/, auto by_a, auto by_b) {
        chain(a, by_a);
        if (step.node.arity() > 1) chain(b, by_b);
      });
    }
  }

 private:
  void record(const Formula& formula) {
    const std::size_t own = steps_.size();
    steps_.push_back({formula.node, formula.value, own, {}, {}});
    for (const Formula& operand : formula.operands) {
      steps_[own].last = steps_.size();
      record(operand);
    }
  }

  std::vector<Step> steps_;
};

}  // namespace

double value_of(Node function, double a, double b) {
  double result = 0;
  with_function(function, [&](auto value, auto /*by_a*/, auto /*by_b*/) { result = value(a, b); });
  return result;
}

std::vector<double> values_of(const Formula& formula, Rows<const double> table) {
  std::vector<double> values(table.count);
  Tape tape(formula);
  for (std::size_t first = 0; first < table.count; first += Tape::kTile) {
    const std::size_t count = std::min(Tape::kTile, table.count - first);
    tape.forward(table.slice(first, count));
    std::copy_n(tape.steps().front().values.begin(), count, &values[first]);
  }
  return values;
}

std::vector<double> derivatives_of(const Formula& formula, Rows<const double> table, By by) {
  const std::vector<std::size_t> inputs = formula.inputs();
  std::vector<double> all(table.count *
                          (by == By::inputs ? inputs.size() : formula.constants().size()));
  Tape tape(formula);
  for (std::size_t first = 0; first < table.count; first += Tape::kTile) {
    const std::size_t count = std::min(Tape::kTile, table.count - first);
    tape.forward(table.slice(first, count));
    tape.backward(count);
    std::size_t constants = 0;
    for (const Tape::Step& leaf : tape.steps()) {
      if (leaf.node.arity() > 0 || leaf.node.is_constant() != (by == By::constants)) continue;
      const std::size_t k = by == By::constants
                                ? constants++
                                : std::ranges::find(inputs, leaf.node.index()) - inputs.begin();
      for (std::size_t row = 0; row < count; ++row) {
        if (std::isfinite(leaf.derivatives[row]))
          all[k * table.count + first + row] += leaf.derivatives[row];
      }
    }
  }
  return all;
}

}  // namespace brood::detail
