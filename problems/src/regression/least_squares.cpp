#include "least_squares.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "calculator.hpp"

namespace brood::detail {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// The linear problem that stands for the formula near its present constants.
class Linearization {
 public:
  Linearization(const Formula& formula, const Samples& samples, std::span<const double> values,
                RealLoss loss, std::span<const std::size_t> free)
      : scales_(std::ssize(free)) {
    const auto rows = static_cast<Index>(samples.count());
    const Index count = scales_.size();
    const std::vector<double> derivatives = derivatives_of(formula, samples.table(), By::constants);
    const double floor = 0.1 * samples.loss(values, loss);
    MatrixXd& system = system_ = MatrixXd::Zero(std::max(rows, count + 1), count + 1);
    for (Index row = 0; row < rows; ++row) {
      const Parabola near = samples.parabola(row, values[row], loss, floor);
      const double weight = std::sqrt(near.weight);
      for (Index k = 0; k < count; ++k) system(row, k) = weight * derivatives[free[k] * rows + row];
      system(row, count) = weight * near.error;
    }
    for (Index k = 0; k < count; ++k) {
      const double length = system.col(k).stableNorm();
      scales_[k] = length > 0 ? samples.unit(loss) / length : 0;
      if (length > 0) system.col(k) /= length;
    }
    // The normal equations would lose half of the digits.
    triangle_ = Eigen::HouseholderQR<MatrixXd>(system)
                    .matrixQR()
                    .topRows(count)
                    .triangularView<Eigen::Upper>();
  }

  /// The change of each free constant.
  [[nodiscard]] VectorXd step(double damping) const {
    const Index count = scales_.size();
    const MatrixXd solved = damped(damping);
    const VectorXd change = solved.topLeftCorner(count, count)
                                .triangularView<Eigen::Upper>()
                                .solve(solved.col(count).head(count));
    return change.cwiseProduct(scales_);
  }

  /// Each row's share in its own fitted value: the diagonal of the hat matrix.
  [[nodiscard]] VectorXd leverages() const {
    // Constants that stand in for each other count as one.
    constexpr double kDamping = 1e-12;
    const Index count = scales_.size();
    return damped(kDamping)
        .topLeftCorner(count, count)
        .triangularView<Eigen::Upper>()
        .solve<Eigen::OnTheRight>(system_.leftCols(count))
        .rowwise()
        .squaredNorm();
  }

 private:
  [[nodiscard]] MatrixXd damped(double damping) const {
    const Index count = scales_.size();
    MatrixXd stacked = MatrixXd::Zero(2 * count, count + 1);
    stacked.topRows(count) = triangle_;
    stacked.bottomRows(count).diagonal().setConstant(std::sqrt(damping));
    return Eigen::HouseholderQR<MatrixXd>(stacked).matrixQR();
  }

  VectorXd scales_;
  MatrixXd system_;
  MatrixXd triangle_;
};

}  // namespace

Line best_line(std::span<const double> values, const Samples& samples, RealLoss loss,
               bool with_offset) {
  constexpr int kNewtonSteps = 8;
  const RealLoss kind = loss == RealLoss::logistic ? loss : RealLoss::mse;
  const Spread own = spread_of(values);
  const double centre = with_offset ? own.mean : 0;
  const double size = std::hypot(own.deviation, own.mean - centre);
  double level = with_offset ? samples.best_constant(kind) : 0;
  // A formula that varies by no more than its rounding gets no slope.
  if (!(size > 1e-14 * std::abs(own.mean))) return {level, 0};
  double rise = 0;
  for (int step = 0; step < (kind == RealLoss::mse ? 1 : kNewtonSteps); ++step) {
    double weight = 0;
    double sum = 0;
    double squares = 0;
    double errors = 0;
    double joint = 0;
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double x = (values[row] - centre) / size;
      const Parabola near = samples.parabola(row, level + rise * x, kind);
      weight += near.weight;
      sum += near.weight * x;
      squares += near.weight * x * x;
      errors += near.weight * near.error;
      joint += near.weight * x * near.error;
    }
    const double mean = with_offset ? sum / weight : 0;
    const double turn = (joint - mean * errors) / (squares - mean * sum);
    rise += turn * samples.unit(kind);
    if (with_offset) level += (errors / weight - turn * mean) * samples.unit(kind);
  }
  return {level - rise / size * centre, rise / size};
}

double left_out_loss(std::span<const double> values, std::span<const double> leverages,
                     const Samples& samples, RealLoss loss) {
  constexpr double kMaxLeverage = 0.9999;
  std::vector<double> predictions(values.begin(), values.end());
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    const double own = leverages[row];
    predictions[row] -=
        own / (1 - own) * samples.parabola(row, values[row], loss).error * samples.unit(loss);
    // The other rows say nothing about one that has a constant to itself.
    if (own > kMaxLeverage) predictions[row] = samples.best_constant(loss);
  }
  return samples.loss(predictions, loss);
}

double left_out_loss(const Formula& formula, const Samples& samples, RealLoss loss) {
  const std::vector<double> values = values_of(formula, samples.table());
  std::vector<std::size_t> all(formula.constants().size());
  if (all.empty()) return samples.loss(values, loss);
  std::iota(all.begin(), all.end(), 0);
  const VectorXd leverages =
      Linearization(formula, samples, values, loss == RealLoss::mae ? RealLoss::mse : loss, all)
          .leverages();
  return left_out_loss(values, {leverages.data(), values.size()}, samples, loss);
}

Formula fitted(Formula formula, const Samples& samples, RealLoss loss, std::uint32_t steps,
               std::span<const double> held) {
  // With less, constants that stand in for each other would run off.
  constexpr double kMinDamping = 1e-14;
  constexpr double kMinGain = 1e-5;
  const std::vector<double> start = formula.constants();
  std::vector<std::size_t> free;
  for (std::size_t k = 0; k < start.size(); ++k) {
    if (std::ranges::find(held, start[k]) == held.end()) free.push_back(k);
  }

  std::vector<double> values = values_of(formula, samples.table());
  double least = samples.loss(values, loss);
  double damping = 1e-10;
  for (; steps > 0 && least > 0 && !free.empty(); --steps) {
    const Linearization linear(formula, samples, values, loss, free);
    const double before = least;
    while (least == before && damping < 100) {
      std::vector<double> constants = formula.constants();
      const VectorXd change = linear.step(damping = std::max(damping, kMinDamping));
      for (Index k = 0; k < change.size(); ++k) constants[free[k]] += change[k];
      Formula trial = formula.with_constants(constants);
      std::vector<double> tried = values_of(trial, samples.table());
      if (const double reached = samples.loss(tried, loss); reached < least) {
        least = reached;
        formula = std::move(trial);
        values = std::move(tried);
      }
      damping *= least == before ? 300 : 0.01;
    }
    if (least > before * (1 - kMinGain)) break;
  }
  return formula;
}

}  // namespace brood::detail
