// The factor A and its products are doubles, since A may be very ill-conditioned. M is near the
// identity and the samples' own noise is far above any rounding, so its sums of outer products go
// to the tensor cores in 16 bits, and its Cholesky factor is made in floats.
//
// cuBLAS counts down the columns, so it sees each of our matrices transposed.
#include <cuda_bf16.h>

#include <algorithm>
#include <vector>

#include <brood/launch.hpp>

#include "covariance.hpp"
#include "gpu_libraries.cuh"

namespace brood::detail {
namespace gpu_cma {

__device__ double warp_sum(double value) {
  for (int step = 16; step > 0; step /= 2) value += __shfl_xor_sync(~0U, value, step);
  return value;
}

/// A warp for each row: its squared length, the same in every lane.
BROOD_HD double squared_length(Team team, std::span<const double> row) {
  double sum = 0;
  team.for_each(row.size(), [&](std::size_t k) { sum += row[k] * row[k]; });
#ifdef __CUDA_ARCH__
  sum = warp_sum(sum);
#endif
  return sum;
}

void keep_positive(Context& context, std::span<const double> weights, std::span<double> to) {
  for_each(context, to.size(), [=] BROOD_HD(std::size_t i) { to[i] = std::max(weights[i], 0.0); });
}

using Short = __nv_bfloat16;

/// Each sample as it is, and times its weight. Rows are padded with zeros.
void narrow(Context& context, NormalSamples samples, double rate, Rows<Short> plain,
            Rows<Short> weighted) {
  for_each_team(context, plain.count, [=] BROOD_HD(Team team, std::size_t i) {
    const std::span<const double> z = samples.z[i];
    double weight = rate * samples.weights[i];
    if (weight < 0) weight *= static_cast<double>(z.size()) / (squared_length(team, z) + 1e-300);
    team.for_each(z.size(), [&](std::size_t k) {
      const auto value = static_cast<float>(z[k]);
      plain[i][k] = value;
      weighted[i][k] = static_cast<float>(weight) * value;
    });
  });
}

void add_update(Context& context, Rows<double> learnt, std::span<const float> products,
                std::span<const double> path, Covariance::Rates rates) {
  for_each(context, products.size(), [=] BROOD_HD(std::size_t k) {
    learnt.data[k] = rates.decay * learnt.data[k] + products[k] +
                     rates.rank_one * path[k / learnt.width] * path[k % learnt.width];
  });
}

/// Moves M into floats, and leaves the identity.
void take_learnt(Context& context, Rows<double> learnt, std::span<float> to) {
  for_each(context, to.size(), [=] BROOD_HD(std::size_t k) {
    to[k] = static_cast<float>(learnt.data[k]);
    learnt.data[k] = k / learnt.width == k % learnt.width ? 1 : 0;
  });
}

/// cuSOLVER's lower triangle is our upper one.
void widen_factor(Context& context, Rows<const float> factored, Rows<double> to) {
  for_each(context, to.flat().size(), [=] BROOD_HD(std::size_t k) {
    const std::size_t row = k / to.width;
    const std::size_t column = k % to.width;
    to.data[k] = column <= row ? factored[column][row] : 0;
  });
}

void row_lengths(Context& context, Rows<const double> matrix, std::span<double> to) {
  for_each_team(context, matrix.count, [=] BROOD_HD(Team team, std::size_t i) {
    const double length = std::sqrt(squared_length(team, matrix[i]));
    if (team.rank() == 0) to[i] = length;
  });
}

void scale_rows(Context& context, Rows<double> matrix, std::span<const double> factors) {
  for_each(context, matrix.flat().size(),
           [=] BROOD_HD(std::size_t k) { matrix.data[k] *= factors[k / matrix.width]; });
}

class GpuCovariance final : public Covariance {
 public:
  GpuCovariance(Context& context, std::size_t size)
      : context_(&context),
        libraries_(context),
        size_(size),
        n_(static_cast<int>(size)),
        product_(context, size * size),
        root_(context, size * size),
        floats_(context, size * size),
        vectors_(context, 2 * size),
        status_(context, 1) {
    std::vector<double> identity(size * size);
    for (std::size_t i = 0; i < size; ++i) identity[i * size + i] = 1;
    factor_ = Buffer<double>(context, identity);
    learnt_ = Buffer<double>(context, identity);
    int count = 0;
    libraries_.solver(libraries_.potrf_size, CUBLAS_FILL_MODE_LOWER, n_, floats_.span().data(), n_,
                      &count);
    workspace_ = Buffer<float>(context, std::max(count, 1));
  }

  /// A is triangular, so each band of its rows needs only the z up to its end.
  void transform(Rows<const double> z, Rows<double> steps) override {
    const int band = ceil_div(n_, 8 * 128) * 128;
    for (int first = 0; first < n_; first += band) {
      const int end = std::min(first + band, n_);
      libraries_.blas(libraries_.dgemm, CUBLAS_OP_T, CUBLAS_OP_N, end - first,
                      static_cast<int>(z.count), end, &kOne, matrix(factor_)[first].data(), n_,
                      z.data, n_, &kZero, steps.data + first, n_);
    }
  }

  void recombine(const NormalSamples& samples, std::span<double> z,
                 std::span<double> step) override {
    if (positive_.size() != samples.z.count) positive_ = Buffer<double>(*context_, samples.z.count);
    keep_positive(*context_, samples.weights, positive_.span());
    const Rows<double> both = matrix(vectors_);
    libraries_.blas(libraries_.dgemv, CUBLAS_OP_N, n_, static_cast<int>(samples.z.count), &kOne,
                    samples.z.data, n_, positive_.span().data(), 1, &kZero, both[0].data(), 1);
    libraries_.blas(libraries_.dgemv, CUBLAS_OP_T, n_, n_, &kOne, factor_.span().data(), n_,
                    both[0].data(), 1, &kZero, both[1].data(), 1);
    const std::vector<double> values = vectors_.download();
    std::ranges::copy(std::span(values).first(size_), z.begin());
    std::ranges::copy(std::span(values).last(size_), step.begin());
  }

  void adapt(const NormalSamples& samples, std::span<const double> path, Rates rates) override {
    const std::size_t count = samples.z.count;
    // Tensor cores want rows that start on a multiple of 16 bytes.
    const int pitch = ceil_div(n_, 8) * 8;
    if (narrowed_.size() != 2 * count * pitch)
      narrowed_ = Buffer<Short>(*context_, 2 * count * pitch);
    const std::span<const double> placed = upload(path);
    const Rows<Short> plain = rows(narrowed_.span(), pitch).slice(0, count);
    const Rows<Short> weighted = rows(narrowed_.span(), pitch).slice(count, count);
    narrow(*context_, samples, rates.rank_mu, plain, weighted);
    const float one = 1;
    const float zero = 0;
    libraries_.blas(libraries_.sgemm, CUBLAS_OP_N, CUBLAS_OP_T, n_, n_, static_cast<int>(count),
                    &one, plain.data, CUDA_R_16BF, pitch, weighted.data, CUDA_R_16BF, pitch, &zero,
                    floats_.span().data(), CUDA_R_32F, n_);
    add_update(*context_, matrix(learnt_), floats_.span(), placed, rates);
  }

  bool factorize(std::span<double> path) override {
    take_learnt(*context_, matrix(learnt_), floats_.span());
    libraries_.solver(libraries_.potrf, CUBLAS_FILL_MODE_LOWER, n_, floats_.span().data(), n_,
                      workspace_.span().data(), static_cast<int>(workspace_.size()),
                      status_.span().data());
    widen_factor(*context_, matrix(floats_), matrix(root_));
    libraries_.blas(libraries_.dgemm, CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &kOne,
                    root_.span().data(), n_, factor_.span().data(), n_, &kZero,
                    product_.span().data(), n_);
    const std::span<double> placed = upload(path);
    libraries_.blas(libraries_.dtrsv, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, n_,
                    root_.span().data(), n_, placed.data(), 1);
    if (status_.download().front() != 0) return false;
    copy(*context_, path, placed);
    std::swap(factor_, product_);
    return true;
  }

  void deviations(std::span<double> to) override {
    row_lengths(*context_, matrix(factor_), matrix(vectors_)[0]);
    copy(*context_, to, matrix(vectors_)[0]);
  }

  void stretch(std::span<const double> factors) override {
    scale_rows(*context_, matrix(factor_), upload(factors));
  }

  void serialize(const Serializer& state) override {
    for (const auto& [name, buffer] :
         {std::pair("factor", &factor_), std::pair("learnt", &learnt_)}) {
      std::vector<double> values = buffer->download();
      state.array(name, values);
      buffer->upload(values);
    }
  }

 private:
  static constexpr double kOne = 1;
  static constexpr double kZero = 0;

  template <class T>
  Rows<T> matrix(Buffer<T>& buffer) const {
    return rows(buffer.span(), size_);
  }

  /// The copy lasts until the next. CUDA has read `values` when this returns, without waiting.
  std::span<double> upload(std::span<const double> values) {
    Engine::backend(*context_).copy(matrix(vectors_)[0].data(), values.data(), values.size_bytes());
    return matrix(vectors_)[0];
  }

  Context* context_;
  GpuLibraries libraries_;
  std::size_t size_;
  int n_;
  Buffer<double> factor_;
  Buffer<double> learnt_;
  Buffer<double> product_;
  Buffer<double> root_;
  Buffer<float> floats_;
  Buffer<double> vectors_;
  Buffer<int> status_;
  Buffer<float> workspace_;
  Buffer<double> positive_;
  Buffer<Short> narrowed_;
};

}  // namespace gpu_cma

std::unique_ptr<Covariance> gpu_covariance(Context& context, std::size_t size) {
  return std::make_unique<gpu_cma::GpuCovariance>(context, size);
}

}  // namespace brood::detail
