#include "ridge.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "calculator.hpp"
#include "forms.hpp"
#include "least_squares.hpp"

namespace brood::detail {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

namespace {

std::span<const double> span_of(const VectorXd& values) {
  return {values.data(), static_cast<std::size_t>(values.size())};
}

/// The best ridge fit to the loss as it looks from `start`. Each input is multiplied by its
/// `freedom`, which eases its penalty. One decomposition serves every penalty.
Ridge ridge_from(const VectorXd& start, const Design& design, const VectorXd& freedom,
                 RealLoss loss) {
  const Samples& samples = design.samples;
  const RealLoss kind = loss == RealLoss::logistic ? loss : RealLoss::mse;
  const double unit = samples.unit(kind);
  Ridge best{start, VectorXd(start.size()), VectorXd::Zero(freedom.size())};
  VectorXd aims(start.size());
  for (Index row = 0; row < start.size(); ++row) {
    const Parabola near = samples.parabola(row, start[row], kind);
    best.weights[row] = near.weight;
    aims[row] = (start[row] - samples.best_constant(kind)) / unit + near.error;
  }
  const VectorXd roots = best.weights.cwiseSqrt();
  const double total = best.weights.sum();
  const double level = samples.best_constant(kind) + unit * best.weights.dot(aims) / total;
  const MatrixXd x = centred(design.scores, best.weights) * freedom.asDiagonal();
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
  const VectorXd centred_aims = centred(aims, best.weights);
  const VectorXd along = components.transpose() * centred_aims;
  const MatrixXd squares = components.cwiseAbs2();

  // Classes that a plane parts would let the weights run off.
  const int least = kind == RealLoss::logistic ? -8 : -24;
  for (int quarter_decade = 28; quarter_decade >= least; --quarter_decade) {
    const double penalty = std::pow(10, quarter_decade / 4.0);
    const VectorXd inverses = (variances.array() + penalty).inverse();
    const VectorXd fit = components * along.cwiseProduct(inverses);
    const VectorXd values = level + unit * fit.cwiseQuotient(roots).array();
    const VectorXd leverages = squares * inverses + best.weights / total;
    const double expected = left_out_loss(span_of(values), span_of(leverages), samples, loss);
    if (!(expected < best.left_out_loss)) continue;
    const VectorXd slopes = x.transpose() * (centred_aims - fit) / penalty;
    best = {values, best.weights, slopes.cwiseProduct(freedom), expected};
  }
  return best;
}

}  // namespace

Design::Design(const Samples& training, const Standardization& standardization) {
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

double Design::slopes_weight() const {
  const auto rows = static_cast<double>(scores.rows());
  return std::clamp(2 * static_cast<double>(scores.cols()) / rows - 0.3, 0.0, 1.0);
}

MatrixXd centred(const MatrixXd& columns, const VectorXd& weights) {
  return weights.cwiseSqrt().asDiagonal() *
         (columns.rowwise() - weights.transpose() * columns / weights.sum());
}

Ridge adaptive_ridge(const Design& design, RealLoss loss) {
  constexpr int kNewtonSteps = 8;
  // In the target's deviations. Two fits that differ by more show that the rows cannot tell.
  constexpr double kMaxDistance = 0.03;
  Ridge ridge{VectorXd::Constant(design.scores.rows(), design.samples.best_constant(loss)), {}};
  const auto fit = [&](const VectorXd& freedom) {
    for (int step = 0; step < (loss == RealLoss::logistic ? kNewtonSteps : 1); ++step)
      ridge = ridge_from(ridge.values, design, freedom, loss);
  };
  fit(VectorXd::Ones(design.scores.cols()));
  const VectorXd sizes = ridge.slopes.cwiseAbs();
  if (!(sizes.sum() > 0)) return ridge;
  // Left-out rows have a say in these penalties, so only the first fit's estimate is fair.
  Ridge plain = ridge;
  fit((sizes / sizes.maxCoeff()).cwiseSqrt());
  const VectorXd move = ridge.values - plain.values;
  const VectorXd turn = ridge.slopes - plain.slopes;
  const double distance =
      std::sqrt((centred(move / design.samples.unit(loss), plain.weights).squaredNorm() +
                 design.slopes_weight() * plain.weights.sum() * turn.squaredNorm()) /
                static_cast<double>(move.size()));
  const double share = std::min(kMaxDistance / distance, 1.0);
  plain.values += share * move;
  plain.slopes += share * turn;
  return plain;
}

}  // namespace brood::detail
