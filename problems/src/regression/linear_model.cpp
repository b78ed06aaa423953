#include "linear_model.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

#include "calculator.hpp"
#include "description_length.hpp"
#include "least_squares.hpp"
#include "simplify.hpp"

namespace brood::detail {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

std::span<const double> span_of(const VectorXd& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

/// The inputs that vary, as standard scores.
struct Design {
  Design(const Samples& training, const Standardization& standardization) {
    // The work grows with the square of the fewer of rows and columns, times the other.
    constexpr std::size_t kMaxSide = 400;
    constexpr std::size_t kMaxWork = 1'000'000'000;
    const std::size_t side = std::min(training.inputs(), kMaxSide);
    samples = training.first(std::min(kMaxWork / (side * side), kChoosingRows));
    for (std::uint32_t k = 0; k < samples.inputs(); ++k) {
      Input input{standardization.with_user_inputs({Node::input(k)}), {}, {}};
      input.values = values_of(input.formula, samples.table());
      input.spread = spread_of(input.values);
      if (!(input.spread.deviation > 1e-14 * std::abs(input.spread.mean))) continue;
      input.tie = std::abs(best_line(input.values, samples, RealLoss::mse, true).slope) *
                  input.spread.deviation;
      inputs.push_back(std::move(input));
    }
    if (samples.count() > kMaxSide && inputs.size() > kMaxSide) {
      std::ranges::stable_sort(inputs, std::greater(), &Input::tie);
      inputs.resize(kMaxSide);
    }
    scores.resize(static_cast<Index>(samples.count()), std::ssize(inputs));
    for (Index k = 0; k < scores.cols(); ++k) {
      const auto& [mean, deviation] = inputs[k].spread;
      scores.col(k) =
          (VectorXd::Map(inputs[k].values.data(), scores.rows()).array() - mean) / deviation;
    }
  }

  struct Input {
    Formula formula;
    std::vector<double> values;
    Spread spread;
    /// How much of the target goes with it.
    double tie = 0;
  };
  Samples samples;
  std::vector<Input> inputs;
  MatrixXd scores;
};

struct Ridge {
  VectorXd values;
  /// The rows' weights in its last least squares.
  VectorXd weights;
  double left_out_loss = std::numeric_limits<double>::infinity();
};

/// Each column less its weighted mean, with each row times the root of its weight.
MatrixXd centred(const MatrixXd& columns, const VectorXd& weights) {
  return weights.cwiseSqrt().asDiagonal() *
         (columns.rowwise() - weights.transpose() * columns / weights.sum());
}

/// The best ridge fit to the loss as it looks from `start`. One decomposition serves every penalty.
Ridge ridge_from(const VectorXd& start, const Design& design, RealLoss loss) {
  const Samples& samples = design.samples;
  const RealLoss kind = loss == RealLoss::logistic ? loss : RealLoss::mse;
  const double unit = samples.unit(kind);
  Ridge best{start, VectorXd(start.size())};
  VectorXd aims(start.size());
  for (Index row = 0; row < start.size(); ++row) {
    const Parabola near = samples.parabola(row, start[row], kind);
    best.weights[row] = near.weight;
    aims[row] = (start[row] - samples.best_constant(kind)) / unit + near.error;
  }
  const VectorXd roots = best.weights.cwiseSqrt();
  const double total = best.weights.sum();
  const double level = samples.best_constant(kind) + unit * best.weights.dot(aims) / total;
  const MatrixXd x = centred(design.scores, best.weights);
  const bool is_wide = x.cols() > x.rows();
  MatrixXd components(x.rows(), 0);
  VectorXd variances;
  if (x.cols() > 0) {
    const Eigen::SelfAdjointEigenSolver<MatrixXd> eigen(is_wide ? MatrixXd(x * x.transpose())
                                                                : MatrixXd(x.transpose() * x));
    variances = eigen.eigenvalues().cwiseMax(0);
    components = is_wide ? MatrixXd(eigen.eigenvectors() * variances.cwiseSqrt().asDiagonal())
                         : MatrixXd(x * eigen.eigenvectors());
  }
  const VectorXd along = components.transpose() * centred(aims, best.weights);
  const MatrixXd squares = components.cwiseAbs2();

  // Classes that a plane parts would let the weights run off.
  const int least = kind == RealLoss::logistic ? -8 : -24;
  for (int quarter_decade = 28; quarter_decade >= least; --quarter_decade) {
    const VectorXd inverses = (variances.array() + std::pow(10, quarter_decade / 4.0)).inverse();
    const VectorXd values =
        level + unit * (components * along.cwiseProduct(inverses)).cwiseQuotient(roots).array();
    const VectorXd leverages = squares * inverses + best.weights / total;
    const double expected = left_out_loss(span_of(values), span_of(leverages), samples, loss);
    if (expected < best.left_out_loss) best = {values, best.weights, expected};
  }
  return best;
}

/// Adds one input after another, each time the one that brings it nearest to the ridge's values.
class Projection {
 public:
  Projection(const Design& design, const Ridge& ridge, double unit)
      : design_(&design),
        ridge_(&ridge),
        unit_(unit),
        others_(centred(design.scores, ridge.weights)),
        rest_(centred((ridge.values.array() - ridge.values[0]).matrix() / unit, ridge.weights)) {}

  /// By how much its mean loss passes the ridge's.
  [[nodiscard]] double excess() const {
    return rest_.squaredNorm() / static_cast<double>(rest_.size());
  }

  /// Returns whether there was one to add.
  bool grow() {
    const double least = 1e-10 * ridge_->weights.sum();
    Index next = -1;
    double most = 0;
    for (Index k = 0; k < others_.cols(); ++k) {
      const double length = others_.col(k).squaredNorm();
      const double gain = length > least ? std::pow(others_.col(k).dot(rest_), 2) / length : 0;
      if (gain > most * (1 + 1e-9)) {
        most = gain;
        next = k;
      }
    }
    if (next < 0) return false;
    const VectorXd direction = others_.col(next).normalized();
    rest_ -= direction * direction.dot(rest_);
    others_ -= direction * (direction.transpose() * others_);
    taken_.push_back(next);
    return true;
  }

  [[nodiscard]] Formula formula() const {
    using namespace arithmetic;
    const VectorXd roots = ridge_->weights.cwiseSqrt();
    MatrixXd system(roots.size(), std::ssize(taken_) + 1);
    system.col(0) = roots;
    for (Index k = 1; k < system.cols(); ++k)
      system.col(k) = design_->scores.col(taken_[k - 1]).cwiseProduct(roots);
    const VectorXd aims = (ridge_->values.array() - ridge_->values[0]) / unit_ * roots.array();
    const VectorXd solved = unit_ * Eigen::HouseholderQR<MatrixXd>(system).solve(aims);
    double offset = ridge_->values[0] + solved[0];
    Formula sum = Formula::constant(0);
    for (Index k = 1; k < solved.size(); ++k) {
      const Design::Input& input = design_->inputs[taken_[k - 1]];
      const double slope = solved[k] / input.spread.deviation;
      offset -= slope * input.spread.mean;
      sum = Formula::of(kAdd, std::move(sum),
                        Formula::of(kMul, Formula::constant(slope), input.formula));
    }
    return Formula::of(kAdd, std::move(sum), Formula::constant(offset));
  }

 private:
  const Design* design_;
  const Ridge* ridge_;
  double unit_;
  /// What is left of the inputs and of the ridge's values beside those taken.
  MatrixXd others_;
  VectorXd rest_;
  std::vector<Index> taken_;
};

}  // namespace

Form linear_model(const Samples& training, const FormulaRules& rules, std::size_t max_size) {
  constexpr int kNewtonSteps = 8;
  // Shares of the ridge's loss that are not worth a term, and of the variance that is worth more
  // nodes than the rules allow.
  constexpr double kNegligible = 0.0005;
  constexpr double kMuch = 0.02;
  const RealLoss loss = rules.scoring.loss;
  const Design design(training, *rules.standardization);
  const double constant = design.samples.best_constant(loss);
  Ridge ridge{VectorXd::Constant(design.scores.rows(), constant), {}};
  for (int step = 0; step < (loss == RealLoss::logistic ? kNewtonSteps : 1); ++step)
    ridge = ridge_from(ridge.values, design, loss);

  FormulaRules roomy = rules;
  roomy.max_size = max_size;
  if (max_size > rules.max_size) roomy.max_depth = Programs::kMaxDepth;
  const double negligible = kNegligible * rules.squared(ridge.left_out_loss);
  Projection projection(design, ridge, design.samples.unit(loss));
  Formula formula = Formula::constant(constant);
  double excess = projection.excess();
  while (excess > negligible && projection.grow()) {
    Formula longer = simplified(projection.formula(), false, rules.standardization->origins());
    const FormulaRules& limits = excess > kMuch ? roomy : rules;
    if (longer.size() > std::min(limits.max_size, max_size) || longer.depth() > limits.max_depth)
      break;
    formula = std::move(longer);
    excess = projection.excess();
  }

  const Form unfit{Formula::constant(constant), 1, Exactness::none};
  Form form = scored(std::move(formula), training, roomy).value_or(unfit);
  form = scored(readable(form, training, roomy), training, roomy).value_or(form);
  const double expected = rules.squared(ridge.left_out_loss) + excess;
  form.nats = target_nats(loss == RealLoss::mae ? std::sqrt(expected) : expected,
                          training.first(kChoosingRows), loss);
  return form;
}

}  // namespace brood::detail
