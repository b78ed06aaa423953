#include "linear_model.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "description_length.hpp"
#include "least_squares.hpp"
#include "ridge.hpp"
#include "simplify.hpp"

namespace brood::detail {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Adds one input after another, each time the one that brings it nearest to the ridge's values
/// and slopes. Each slope is one more row, which exists once its input is taken.
class Projection {
 public:
  Projection(const Design& design, const Ridge& ridge, double unit, double slopes_weight)
      : design_(&design),
        ridge_(&ridge),
        unit_(unit),
        others_(centred(design.scores, ridge.weights)),
        rest_(centred((ridge.values.array() - ridge.values[0]).matrix() / unit, ridge.weights)),
        anchor_(std::sqrt(slopes_weight * ridge.weights.sum())),
        waiting_(anchor_ * ridge.slopes) {}

  /// By how much its mean loss on new rows may pass the ridge's.
  [[nodiscard]] double excess() const {
    return (rest_.squaredNorm() + waiting_.squaredNorm()) /
           static_cast<double>(ridge_->values.size());
  }

  /// Returns whether there was one to add.
  bool grow() {
    const double least = 1e-10 * ridge_->weights.sum();
    Index next = -1;
    double most = 0;
    for (Index k = 0; k < others_.cols(); ++k) {
      const double length = others_.col(k).squaredNorm() + anchor_ * anchor_;
      const double gain = std::pow(others_.col(k).dot(rest_) + anchor_ * waiting_[k], 2) / length;
      if (length > least && gain > most * (1 + 1e-9)) {
        most = gain;
        next = k;
      }
    }
    if (next < 0) return false;
    const Index row = rest_.size();
    others_.conservativeResizeLike(MatrixXd::Zero(row + 1, others_.cols()));
    others_(row, next) = anchor_;
    rest_.conservativeResize(row + 1);
    rest_[row] = std::exchange(waiting_[next], 0);
    const VectorXd direction = others_.col(next).normalized();
    rest_ -= direction * direction.dot(rest_);
    others_ -= direction * (direction.transpose() * others_);
    others_.col(next).setZero();
    taken_.push_back(next);
    return true;
  }

  [[nodiscard]] Formula formula() const {
    using namespace arithmetic;
    const VectorXd roots = ridge_->weights.cwiseSqrt();
    const Index rows = roots.size();
    MatrixXd system = MatrixXd::Zero(rest_.size(), std::ssize(taken_) + 1);
    VectorXd aims(rest_.size());
    system.col(0).head(rows) = roots;
    aims.head(rows) = (ridge_->values.array() - ridge_->values[0]) / unit_ * roots.array();
    for (Index k = 1; k < system.cols(); ++k) {
      system.col(k).head(rows) = design_->scores.col(taken_[k - 1]).cwiseProduct(roots);
      system(rows + k - 1, k) = anchor_;
      aims[rows + k - 1] = anchor_ * ridge_->slopes[taken_[k - 1]];
    }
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
  /// The root of the weight of a slope's row, and what those that do not exist yet aim at.
  double anchor_;
  VectorXd waiting_;
  std::vector<Index> taken_;
};

/// As it is shown, with the nats of the targets at that `expected` loss.
Form finished(const Formula& formula, double expected, const Samples& training,
              const FormulaRules& rules) {
  const RealLoss loss = rules.scoring.loss;
  const Form unfit{Formula::constant(training.best_constant(loss)), 1, Exactness::none};
  Form form = scored(formula, training, rules).value_or(unfit);
  form = scored(readable(form, training, rules), training, rules).value_or(form);
  form.nats = target_nats(expected, training.first(kChoosingRows), loss);
  return form;
}

Form ridge_model(const Design& design, const Ridge& ridge, const Samples& training,
                 const FormulaRules& rules, std::size_t max_size) {
  // Shares of the ridge's loss that are not worth a term, and of the variance that is worth more
  // nodes than the rules allow.
  constexpr double kNegligible = 0.0005;
  constexpr double kMuch = 0.02;
  const RealLoss loss = rules.scoring.loss;
  FormulaRules roomy = rules;
  roomy.max_size = max_size;
  if (max_size > rules.max_size) roomy.max_depth = Programs::kMaxDepth;
  const double negligible = kNegligible * rules.squared(ridge.left_out_loss);
  Projection projection(design, ridge, design.samples.unit(loss), design.slopes_weight());
  Formula formula = Formula::constant(design.samples.best_constant(loss));
  double excess = projection.excess();
  while (excess > negligible && projection.grow()) {
    Formula longer = simplified(projection.formula(), false, rules.standardization->origins());
    const bool has_passed = formula.size() > rules.max_size;
    const FormulaRules& limits = excess > (has_passed ? kMuch / 4 : kMuch) ? roomy : rules;
    if (longer.size() > std::min(limits.max_size, max_size) || longer.depth() > limits.max_depth)
      break;
    formula = std::move(longer);
    excess = projection.excess();
  }
  const double expected = rules.squared(ridge.left_out_loss) + excess;
  return finished(formula, loss == RealLoss::mae ? std::sqrt(expected) : expected, training, roomy);
}

/// Least squares on the few inputs that forward selection finds worth their nats.
Form subset_model(const Design& design, const VectorXd& weights, const Samples& training,
                  const FormulaRules& rules) {
  const Samples& samples = design.samples;
  const std::vector<double> targets = samples.column(samples.inputs());
  const Ridge exact{VectorXd::Map(targets.data(), weights.size()), weights,
                    VectorXd::Zero(design.scores.cols())};
  Projection projection(design, exact, samples.unit(), 0);
  // The best of so many useless inputs gains about their number's logarithm.
  const double price = 1 + std::log(static_cast<double>(samples.inputs()));
  Formula best = Formula::constant(samples.best_constant(RealLoss::mse));
  double least = target_nats(projection.excess(), samples, RealLoss::mse);
  double paid = 0;
  for (std::size_t terms = 1; 4 * terms <= samples.count() && projection.grow(); ++terms) {
    Formula formula = simplified(projection.formula(), false, rules.standardization->origins());
    if (formula.size() > rules.max_size || formula.depth() > rules.max_depth) break;
    const double cost = price * static_cast<double>(terms);
    const double nats = target_nats(projection.excess(), samples, RealLoss::mse) + cost;
    if (nats < least) std::tie(best, least, paid) = std::tuple(std::move(formula), nats, cost);
  }
  Form form = finished(best, left_out_loss(best, samples, rules.scoring.loss), training, rules);
  form.nats = form.nats.value_or(0) + paid;
  return form;
}

}  // namespace

Form linear_model(const Samples& training, const FormulaRules& rules, std::size_t max_size) {
  // Odds of 50 to 1, since a wrong subset loses more than a needless term does.
  constexpr double kClearly = 4;
  const RealLoss loss = rules.scoring.loss;
  const Design design(training, *rules.standardization);
  const Ridge ridge = adaptive_ridge(design, loss);
  Form dense = ridge_model(design, ridge, training, rules, max_size);
  if (loss == RealLoss::logistic || design.slopes_weight() == 0) return dense;
  Form sparse = subset_model(design, ridge.weights, training, rules);
  return sparse.nats.value_or(0) + kClearly < dense.nats && sparse.formula.size() <= max_size
             ? sparse
             : dense;
}

}  // namespace brood::detail
