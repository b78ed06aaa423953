#include "dense.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>

namespace brood::detail {
namespace {

/// Eigen's matrices run down the columns, so it sees each of ours transposed.
using Transposed = Eigen::Map<Eigen::MatrixXd>;

Transposed transposed(Rows<const double> matrix) {
  // One type for all, to compile each product once. Nothing is written to a constant.
  return {const_cast<double*>(matrix.data), static_cast<Eigen::Index>(matrix.width),
          static_cast<Eigen::Index>(matrix.count)};
}

}  // namespace

Matrix Matrix::identity(std::size_t size) {
  Matrix matrix(size, size);
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1;
  return matrix;
}

void multiply_rows(Rows<const double> a, Rows<const double> b, Rows<double> to) {
  transposed(to).noalias() = transposed(b).transpose() * transposed(a);
}

void multiply(Rows<const double> a, Rows<const double> b, Rows<double> to) {
  transposed(to).noalias() = transposed(b) * transposed(a);
}

void add_outer_products(Rows<const double> a, Rows<const double> b, std::size_t first,
                        Rows<double> to) {
  transposed(to).noalias() += transposed(b) * transposed(a)
                                                  .middleRows(static_cast<Eigen::Index>(first),
                                                              static_cast<Eigen::Index>(to.count))
                                                  .transpose();
}

void add_squares(Rows<const double> a, Rows<double> to) {
  transposed(to).selfadjointView<Eigen::Upper>().rankUpdate(transposed(a));
}

bool cholesky(Rows<double> matrix) {
  Transposed upper = transposed(matrix);
  const Eigen::LLT<Eigen::MatrixXd> factored(upper.transpose());
  upper = factored.matrixU();
  return factored.info() == Eigen::Success && upper.diagonal().allFinite();
}

void solve_lower(Rows<const double> factor, Rows<double> vectors) {
  transposed(factor).transpose().triangularView<Eigen::Lower>().solveInPlace(transposed(vectors));
}

void solve_upper(Rows<const double> factor, Rows<double> vectors) {
  transposed(factor).triangularView<Eigen::Upper>().solveInPlace(transposed(vectors));
}

void exponentiate(std::span<double> values) {
  transposed(one_row(values)).array() = transposed(one_row(values)).array().exp();
}

}  // namespace brood::detail
