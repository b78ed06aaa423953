#include <algorithm>
#include <cmath>
#include <utility>

#include <brood/portable.hpp>

#include "covariance.hpp"
#include "dense.hpp"

namespace brood::detail {
namespace {

double squared_length(std::span<const double> values) { return dot(values, values); }

class FullCovariance final : public HostCovariance {
 public:
  FullCovariance(std::size_t size, Context* context)
      : context_(context), factor_(Matrix::identity(size)), learnt_(factor_), product_(factor_) {}

  void transform(Rows<const double> z, Rows<double> steps) override {
    in_blocks(z.count, [&](std::size_t first, std::size_t count) {
      multiply_rows(z.slice(first, count), factor_.view(), steps.slice(first, count));
    });
  }

  void recombine(const NormalSamples& samples, std::span<double> z,
                 std::span<double> step) override {
    weighted_.resize(samples.weights.size());
    std::ranges::transform(samples.weights, weighted_.begin(),
                           [](double w) { return std::max(w, 0.0); });
    multiply(one_row(std::span(weighted_)), samples.z, one_row(z));
    multiply_rows(one_row(z), factor_.view(), one_row(step));
  }

  void adapt(const NormalSamples& samples, std::span<const double> path, Rates rates) override {
    const std::size_t size = path.size();
    weighted_.resize(samples.z.flat().size());
    const Rows<double> weighted = rows(std::span(weighted_), size);
    for (std::size_t row = 0; row < weighted.count; ++row) {
      double weight = rates.rank_mu * samples.weights[row];
      if (weight < 0)
        weight *= static_cast<double>(size) / (squared_length(samples.z[row]) + 1e-300);
      for (std::size_t i = 0; i < size; ++i) weighted[row][i] = weight * samples.z[row][i];
    }
    in_blocks(size, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) {
        const std::span<double> row = learnt_[i];
        for (std::size_t k = 0; k < size; ++k)
          row[k] = rates.decay * row[k] + rates.rank_one * path[i] * path[k];
      }
      add_outer_products(weighted, samples.z, first, learnt_.view().slice(first, count));
    });
  }

  bool factorize(std::span<double> path) override {
    if (!cholesky(learnt_.view())) return false;
    in_blocks(path.size(), [&](std::size_t first, std::size_t count) {
      multiply(factor_.view().slice(first, count), learnt_.view(),
               product_.view().slice(first, count));
    });
    std::swap(factor_, product_);
    solve_lower(learnt_.view(), one_row(path));
    learnt_ = Matrix::identity(path.size());
    return true;
  }

  void deviations(std::span<double> to) override {
    for (std::size_t i = 0; i < to.size(); ++i)
      to[i] = std::sqrt(squared_length(factor_[i].first(i + 1)));
  }

  void stretch(std::span<const double> factors) override {
    for (std::size_t i = 0; i < factors.size(); ++i) {
      for (double& value : factor_[i]) value *= factors[i];
    }
  }

  void whiten(std::span<double> step) const override { solve_lower(factor_.view(), one_row(step)); }

  void serialize(const Serializer& state) override {
    state.array("factor", factor_.flat());
    state.array("learnt", learnt_.flat());
  }

 private:
  /// The blocks do not depend on the threads, and so neither do the bits.
  template <class Body>
  void in_blocks(std::size_t count, const Body& body) {
    constexpr std::size_t kBlock = 64;
    const auto blocks = [&](std::size_t block, std::size_t end) {
      for (; block < end; ++block) body(block * kBlock, std::min(kBlock, count - block * kBlock));
    };
    if (context_ == nullptr) return blocks(0, ceil_div(count, kBlock));
    Engine::parallel_for(*context_, ceil_div(count, kBlock), 1, blocks);
  }

  Context* context_;
  Matrix factor_;
  Matrix learnt_;
  Matrix product_;
  std::vector<double> weighted_;
};

}  // namespace

std::unique_ptr<HostCovariance> full_covariance(std::size_t size, Context* context) {
  return std::make_unique<FullCovariance>(size, context);
}

}  // namespace brood::detail
