#include "least_squares.hpp"

#include <Eigen/QR>
#include <algorithm>
#include <cmath>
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
    // Absolute errors are fitted as weighted squares. With a lower floor, the rows that happen to
    // fit would hold the constants back.
    const double floor = 0.1 * samples.loss(values, loss);
    MatrixXd system = MatrixXd::Zero(std::max(rows, count + 1), count + 1);
    for (Index row = 0; row < rows; ++row) {
      const double error = (samples.target(row) - values[row]) / samples.unit();
      const double weight = loss == RealLoss::mse ? 1 : 1 / std::sqrt(std::abs(error) + floor);
      for (Index k = 0; k < count; ++k) system(row, k) = weight * derivatives[free[k] * rows + row];
      system(row, count) = weight * error;
    }
    for (Index k = 0; k < count; ++k) {
      const double length = system.col(k).stableNorm();
      scales_[k] = length > 0 ? samples.unit() / length : 0;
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
    MatrixXd damped = MatrixXd::Zero(2 * count, count + 1);
    damped.topRows(count) = triangle_;
    damped.bottomRows(count).diagonal().setConstant(std::sqrt(damping));
    const MatrixXd solved = Eigen::HouseholderQR<MatrixXd>(damped).matrixQR();
    const VectorXd change = solved.topLeftCorner(count, count)
                                .triangularView<Eigen::Upper>()
                                .solve(solved.col(count).head(count));
    return change.cwiseProduct(scales_);
  }

 private:
  VectorXd scales_;
  MatrixXd triangle_;
};

}  // namespace

Line best_line(std::span<const double> values, const Samples& samples, bool with_offset) {
  const Spread own = spread_of(values);
  const double centre = with_offset ? own.mean : 0;
  const double level = with_offset ? spread_of(samples.column(samples.table().width - 1)).mean : 0;
  const double size = std::hypot(own.deviation, own.mean - centre);
  // A formula that varies by no more than its rounding gets no slope.
  if (!(size > 1e-14 * std::abs(own.mean))) return {level, 0};
  double joint = 0;
  for (std::size_t row = 0; row < values.size(); ++row)
    joint += (values[row] - centre) / size * ((samples.target(row) - level) / samples.unit());
  const double slope = joint / static_cast<double>(values.size()) * samples.unit() / size;
  return {level - slope * centre, slope};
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
