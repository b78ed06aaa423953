#include "quadratic_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dense.hpp"

namespace brood::detail {

void QuadraticModel::expand(const Vector& x, std::span<double> to) {
  const std::size_t size = x.size();
  auto next = to.begin();
  *next++ = 1;
  for (std::size_t i = 0; i < size; ++i) *next++ = x[i];
  for (std::size_t i = 0; i < size && next != to.end(); ++i) *next++ = x[i] * x[i];
  for (std::size_t i = 0; i < size && next != to.end(); ++i) {
    for (std::size_t k = 0; k < i; ++k) *next++ = x[i] * x[k];
  }
}

std::optional<QuadraticModel> QuadraticModel::fit(std::span<const Trial> trials) {
  const std::size_t size = trials.front().x.size();
  std::size_t count = 0;
  for (const std::size_t wanted : {size + 1, 2 * size + 1, terms(size)}) {
    if (10 * trials.size() >= 11 * wanted) count = wanted;
  }
  if (count == 0) return std::nullopt;
  // The worst are the furthest from quadratic, so a quarter is left out where the model allows.
  trials =
      trials.first(std::min(trials.size(), std::max(count * 11 / 10 + 1, trials.size() * 3 / 4)));

  // The normal equations, with the costs as a last column.
  Matrix design(trials.size(), count + 1);
  for (std::size_t row = 0; row < trials.size(); ++row) {
    expand(trials[row].x, design[row].first(count));
    design[row][count] = trials[row].cost - trials.front().cost;
    const double weight = 20 - 19 * static_cast<double>(row) / static_cast<double>(trials.size());
    for (double& value : design[row]) value *= weight;
  }
  Matrix products(count + 1, count + 1);
  add_squares(design.view(), products.view());
  Matrix normal(count, count);
  QuadraticModel model;
  model.size_ = size;
  model.coefficients_.resize(count);
  for (std::size_t i = 0; i < count; ++i) {
    std::ranges::copy(products[i].first(count), normal[i].begin());
    normal[i][i] = normal[i][i] * (1 + 1e-13) + 1e-200;
    model.coefficients_[i] = products[count][i];
  }
  if (!cholesky(normal.view())) return std::nullopt;
  solve_lower(normal.view(), one_row(span_of(model.coefficients_)));
  solve_upper(normal.view(), one_row(span_of(model.coefficients_)));
  if (!std::isfinite(model.coefficients_.sum())) return std::nullopt;
  double missed = 0;
  double whole = 0;
  for (std::size_t row = 0; row < trials.size(); ++row) {
    const double residual =
        std::inner_product(design[row].begin(), design[row].end() - 1,
                           std::begin(model.coefficients_), -design[row][count]);
    missed += residual * residual;
    whole += design[row][count] * design[row][count];
  }
  model.misfit_ = std::sqrt(missed / whole * static_cast<double>(trials.size()) /
                            static_cast<double>(trials.size() - count));
  return model;
}

double QuadraticModel::operator()(const Vector& x) const {
  Vector expanded(coefficients_.size());
  expand(x, span_of(expanded));
  return dot(expanded, coefficients_);
}

std::optional<Vector> QuadraticModel::minimum() const {
  const std::size_t size = size_;
  if (coefficients_.size() <= size + 1) return std::nullopt;
  Matrix hessian(size, size);
  Vector x(size);
  for (std::size_t i = 0, product = 2 * size + 1; i < size; ++i) {
    x[i] = -coefficients_[1 + i];
    hessian[i][i] = 2 * coefficients_[1 + size + i];
    for (std::size_t k = 0; k < i && product < coefficients_.size(); ++k)
      hessian[i][k] = coefficients_[product++];
  }
  if (!cholesky(hessian.view())) return std::nullopt;
  solve_lower(hessian.view(), one_row(span_of(x)));
  solve_upper(hessian.view(), one_row(span_of(x)));
  return std::isfinite(x.sum()) ? std::optional(x) : std::nullopt;
}

}  // namespace brood::detail
