// Dense linear algebra on the host. Eigen does it, in one source, since it is slow to compile.
#pragma once

#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <brood/buffer.hpp>

namespace brood::detail {

/// Row after row.
class Matrix {
 public:
  Matrix() = default;
  Matrix(std::size_t count, std::size_t width)
      : values_(count * width), count_(count), width_(width) {}
  static Matrix identity(std::size_t size);

  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::span<double> flat() { return values_; }
  [[nodiscard]] Rows<double> view() { return {values_.data(), count_, width_}; }
  [[nodiscard]] Rows<const double> view() const { return {values_.data(), count_, width_}; }
  std::span<double> operator[](std::size_t row) { return view()[row]; }
  std::span<const double> operator[](std::size_t row) const { return view()[row]; }

 private:
  std::vector<double> values_;
  std::size_t count_ = 0;
  std::size_t width_ = 0;
};

template <class T>
Rows<T> one_row(std::span<T> values) {
  return {values.data(), 1, values.size()};
}

inline double dot(std::span<const double> a, std::span<const double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// `to` = a b'.
void multiply_rows(Rows<const double> a, Rows<const double> b, Rows<double> to);
/// `to` = a b.
void multiply(Rows<const double> a, Rows<const double> b, Rows<double> to);
/// Adds rows `first` and on of a' b to `to`, as many as that has.
void add_outer_products(Rows<const double> a, Rows<const double> b, std::size_t first,
                        Rows<double> to);

/// Adds the lower triangle of a' a to `to`.
void add_squares(Rows<const double> a, Rows<double> to);

/// Turns the lower triangle of a symmetric matrix into its Cholesky factor L, and the upper into
/// zeros. False unless it is positive definite.
bool cholesky(Rows<double> matrix);
/// Multiplies each row of `vectors` by the inverse of L, or of L'.
void solve_lower(Rows<const double> factor, Rows<double> vectors);
void solve_upper(Rows<const double> factor, Rows<double> vectors);

/// e to the power of each.
void exponentiate(std::span<double> values);

}  // namespace brood::detail
