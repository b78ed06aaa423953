// Ridge regression, with the penalty that predicts left-out rows best.
#pragma once

#include <Eigen/Core>
#include <limits>
#include <vector>

#include "samples.hpp"
#include "standardization.hpp"

namespace brood::detail {

/// The inputs that vary, as standard scores.
struct Design {
  Design(const Samples& training, const Standardization& standardization);

  /// In a short, wide table some inputs stand in for others by chance, so two fits with like values
  /// may part on new rows. This is how much the squared difference of their slopes counts besides.
  [[nodiscard]] double slopes_weight() const;

  struct Input {
    Formula formula;
    std::vector<double> values;
    Spread spread;
    /// How much of the target goes with it.
    double tie = 0;
  };
  Samples samples;
  std::vector<Input> inputs;
  Eigen::MatrixXd scores;
};

struct Ridge {
  Eigen::VectorXd values;
  /// The rows' weights in its last least squares.
  Eigen::VectorXd weights;
  /// Of the standard scores.
  Eigen::VectorXd slopes{};
  double left_out_loss = std::numeric_limits<double>::infinity();
};

/// Each column less its weighted mean, with each row times the root of its weight.
Eigen::MatrixXd centred(const Eigen::MatrixXd& columns, const Eigen::VectorXd& weights);

/// A second fit penalises each input by how little the first found in it, as the lasso would.
Ridge adaptive_ridge(const Design& design, RealLoss loss);

}  // namespace brood::detail
