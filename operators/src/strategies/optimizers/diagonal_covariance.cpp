#include <cmath>

#include "covariance.hpp"
#include "optimizer.hpp"

namespace brood::detail {
namespace {

class DiagonalCovariance final : public HostCovariance {
 public:
  explicit DiagonalCovariance(std::size_t size) : factor_(1.0, size), learnt_(1.0, size) {}

  void transform(Rows<const double> z, Rows<double> steps) override {
    for (std::size_t row = 0; row < z.count; ++row) {
      for (std::size_t i = 0; i < z.width; ++i) steps[row][i] = factor_[i] * z[row][i];
    }
  }

  void recombine(const NormalSamples& samples, std::span<double> z,
                 std::span<double> step) override {
    std::ranges::fill(z, 0);
    for (std::size_t row = 0; row < samples.z.count; ++row) {
      for (std::size_t i = 0; i < z.size() && samples.weights[row] > 0; ++i)
        z[i] += samples.weights[row] * samples.z[row][i];
    }
    transform(rows(z, z.size()), rows(step, z.size()));
  }

  void adapt(const NormalSamples& samples, std::span<const double> path, Rates rates) override {
    const auto squares = [](std::span<const double> values) -> Vector {
      const Vector copy(values.data(), values.size());
      return copy * copy;
    };
    learnt_ = rates.decay * learnt_ + rates.rank_one * squares(path);
    for (std::size_t row = 0; row < samples.z.count; ++row) {
      const Vector z = squares(samples.z[row]);
      const double weight = samples.weights[row];
      const double scale = weight < 0 ? static_cast<double>(z.size()) / (z.sum() + 1e-300) : 1;
      learnt_ += rates.rank_mu * weight * scale * z;
    }
  }

  bool factorize(std::span<double> path) override {
    if (!(learnt_.min() > 0)) return false;
    for (std::size_t i = 0; i < path.size(); ++i) {
      factor_[i] *= std::sqrt(learnt_[i]);
      path[i] /= std::sqrt(learnt_[i]);
    }
    learnt_ = 1;
    return true;
  }

  void deviations(std::span<double> to) override {
    std::ranges::copy(span_of(factor_), to.begin());
  }
  void stretch(std::span<const double> factors) override {
    factor_ *= Vector(factors.data(), factors.size());
  }
  void whiten(std::span<double> step) const override {
    for (std::size_t i = 0; i < step.size(); ++i) step[i] /= factor_[i];
  }

  void serialize(const Serializer& state) override {
    state.array("factor", span_of(factor_));
    state.array("learnt", span_of(learnt_));
  }

 private:
  Vector factor_;
  Vector learnt_;
};

}  // namespace

std::unique_ptr<HostCovariance> diagonal_covariance(std::size_t size) {
  return std::make_unique<DiagonalCovariance>(size);
}

}  // namespace brood::detail
