#include "gaussian_process.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <brood/math.hpp>

namespace brood::detail {
namespace {

/// The prior's mean of an inverse length's logarithm. Distances grow with the dimension.
double usual_parameter(const Domain& domain) {
  return math::log(3 / std::sqrt(static_cast<double>(domain.size())));
}

}  // namespace

GaussianProcess::GaussianProcess(const Domain& domain)
    : domain_(&domain),
      parameters_(usual_parameter(domain), domain.size() + 1),
      steps_(0.2, domain.size() + 1),
      inverse_squares_(1.0, domain.size()) {
  parameters_[domain.size()] = domain.noisy ? -3 : -8;
}

double GaussianProcess::squared_gap(std::size_t i, double a, double b) const {
  constexpr double kBetweenCategories = 0.25;
  const double square = domain_->categorical[i] && a != b ? kBetweenCategories : (a - b) * (a - b);
  return inverse_squares_[i] * square;
}

double GaussianProcess::squared_distance(const Vector& a, const Vector& b) const {
  double sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += squared_gap(i, a[i], b[i]);
  return sum;
}

Matrix GaussianProcess::kernel(std::span<const Vector> rows, Matrix* slopes) const {
  Matrix distances(rows.size(), points_.size());
  std::vector<double> along(points_.size());
  for (std::size_t i = 0; i < domain_->size(); ++i) {
    std::ranges::transform(points_, along.begin(), [i](const Vector& x) { return x[i]; });
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::span<double> sums = distances[row];
      for (std::size_t k = 0; k < sums.size(); ++k)
        sums[k] += squared_gap(i, rows[row][i], along[k]);
    }
  }
  for (double& value : distances.flat()) value = -std::min(std::sqrt(5 * value), 200.0);
  Matrix values = distances;
  exponentiate(values.flat());
  if (slopes != nullptr) *slopes = values;
  for (std::size_t k = 0; k < values.flat().size(); ++k) {
    const double s = -distances.flat()[k];
    values.flat()[k] *= 1 + s + s * s / 3;
    if (slopes != nullptr) slopes->flat()[k] *= -5 * (1 + s) / 6;
  }
  return values;
}

bool GaussianProcess::condition(const Data& data, std::span<const Vector> pending) {
  const std::size_t size = domain_->size();
  const std::size_t known = data.points.size();
  for (std::size_t i = 0; i < size; ++i)
    inverse_squares_[i] = math::exp(2 * parameters_[i]) / (data.extent[i] * data.extent[i]);
  points_ = data.points;
  points_.insert(points_.end(), pending.begin(), pending.end());
  factor_ = kernel(points_);
  for (std::size_t k = 0; k < points_.size(); ++k) factor_[k][k] += math::exp(parameters_[size]);
  if (!cholesky(factor_.view())) return false;

  whitened_ = Matrix(data.outputs.size(), points_.size());
  offsets_.clear();
  for (std::size_t output = 0; output < whitened_.size(); ++output) {
    const std::span<const double> values = data.outputs[output];
    offsets_.push_back(std::accumulate(values.begin(), values.end(), 0.0) /
                       static_cast<double>(known));
    for (std::size_t k = 0; k < known; ++k) whitened_[output][k] = values[k] - offsets_.back();
  }
  solve_lower(factor_.view(), whitened_.view());
  scales_.clear();
  for (std::size_t output = 0; output < whitened_.size(); ++output) {
    const std::span<double> values = whitened_[output];
    // A value that is as predicted holds no surprise.
    std::ranges::fill(values.subspan(known), 0);
    const double squares = dot(values, values) + 1e-12;
    scales_.push_back(std::sqrt(squares / static_cast<double>(known)));
  }
  return true;
}

Vector GaussianProcess::gradient() const {
  const std::size_t count = points_.size();
  const std::size_t size = domain_->size();
  Matrix inverse = Matrix::identity(count);
  Matrix weighted = whitened_;
  solve_lower(factor_.view(), inverse.view());
  solve_upper(factor_.view(), inverse.view());
  solve_upper(factor_.view(), weighted.view());
  for (std::size_t output = 0; output < weighted.size(); ++output) {
    const auto others = static_cast<double>(weighted.size() - 1);
    const double share = others == 0 ? 1 : (output == 0 ? 0.5 : 0.5 / others);
    for (double& value : weighted[output]) value *= std::sqrt(share) / scales_[output];
  }
  // Twice the derivative of the log likelihood by each entry of the kernel.
  Matrix pull = inverse;
  for (double& value : pull.flat()) value = -value;
  add_outer_products(weighted.view(), weighted.view(), 0, pull.view());

  Matrix slopes;
  static_cast<void>(kernel(points_, &slopes));
  Vector sums(size + 1);
  for (std::size_t a = 0; a < count; ++a) {
    sums[size] += pull[a][a] * math::exp(parameters_[size]) / 2;
    for (std::size_t b = 0; b < a; ++b) {
      const double factor = 2 * pull[a][b] * slopes[a][b];
      for (std::size_t i = 0; i < size; ++i)
        sums[i] += factor * squared_gap(i, points_[a][i], points_[b][i]);
    }
  }
  for (std::size_t i = 0; i < size; ++i) sums[i] -= parameters_[i] - usual_parameter(*domain_);
  return sums;
}

void GaussianProcess::learn(const Data& data) {
  const std::size_t size = domain_->size();
  if (!condition(data, {})) {
    parameters_[size] += 1;
    return;
  }
  const Vector slope = gradient();
  for (std::size_t i = 0; i <= size; ++i) {
    const double length = std::abs(steps_[i]) * (slope[i] * steps_[i] > 0 ? 1.2 : 0.5);
    steps_[i] = std::copysign(std::clamp(length, 0.05, 0.7), slope[i]);
    parameters_[i] = i < size ? std::clamp(parameters_[i] + steps_[i], -5.0, 4.0)
                              : std::clamp(parameters_[i] + steps_[i], -20.0, 1.0);
  }
}

GaussianProcess::Prediction GaussianProcess::predict(std::span<const Vector> points) const {
  Matrix cross = kernel(points);
  solve_lower(factor_.view(), cross.view());
  Prediction made{Matrix(points.size(), whitened_.size()), {}};
  multiply_rows(cross.view(), whitened_.view(), made.means.view());
  for (std::size_t row = 0; row < points.size(); ++row) {
    std::ranges::transform(made.means[row], offsets_, made.means[row].begin(), std::plus());
    const double explained = dot(cross[row], cross[row]);
    made.deviations.push_back(std::sqrt(std::max(1 - explained, 1e-14)));
  }
  return made;
}

void GaussianProcess::serialize(const Serializer& state) {
  state.array("parameters", span_of(parameters_));
  state.array("steps", span_of(steps_));
  state.array("inverse_squares", span_of(inverse_squares_));
}

}  // namespace brood::detail
