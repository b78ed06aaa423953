#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "dense.hpp"
#include "optimizer.hpp"

namespace brood::detail {

/// Regression of several outputs with one Matérn 5/2 kernel, which has a length for each
/// coordinate. Two categories are equal or not.
class GaussianProcess {
 public:
  struct Data {
    std::vector<Vector> points;
    /// A row for each output. The first counts as much as all the others.
    Matrix outputs;
    /// How far the points reach along each coordinate. The lengths are relative to that.
    Vector extent;
  };

  struct Prediction {
    /// A row for each point, and a column for each output.
    Matrix means;
    /// Of each point, in units of an output's scale().
    std::vector<double> deviations;
  };

  explicit GaussianProcess(const Domain& domain);

  /// Takes the lengths and the noise a step towards the most probable, by Rprop.
  void learn(const Data& data);
  /// The values at `pending` are taken to turn out as predicted. False if the kernel is singular.
  bool condition(const Data& data, std::span<const Vector> pending);
  [[nodiscard]] Prediction predict(std::span<const Vector> points) const;
  [[nodiscard]] double scale(std::size_t output) const { return scales_[output]; }
  /// In units of the lengths, as of the last learn() or condition().
  [[nodiscard]] double squared_distance(const Vector& a, const Vector& b) const;

  /// The rest follows from the next data.
  void serialize(const Serializer& state);

 private:
  [[nodiscard]] double squared_gap(std::size_t i, double a, double b) const;
  /// The kernel between each of `rows` and each of the points. `slopes`, if given, gets its
  /// derivative by the squared distance.
  [[nodiscard]] Matrix kernel(std::span<const Vector> rows, Matrix* slopes = nullptr) const;
  [[nodiscard]] Vector gradient() const;

  const Domain* domain_;
  /// The logarithms of each inverse length, and last of the noise's variance.
  Vector parameters_;
  /// Rprop's, with the sign of the last gradient.
  Vector steps_;

  Vector inverse_squares_;
  std::vector<Vector> points_;
  Matrix factor_;
  /// The centred outputs, times the factor's inverse.
  Matrix whitened_;
  std::vector<double> offsets_;
  std::vector<double> scales_;
};

}  // namespace brood::detail
