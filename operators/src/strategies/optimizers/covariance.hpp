// The linear algebra of CMA-ES. The covariance matrix is A M A', where the triangular factor A
// turns standard normal samples z into steps, and M has what was learnt since A was last made. M is
// near the identity, so its Cholesky factor is exact however ill-conditioned the whole is, and no
// eigenvectors are needed (Krause, Arbonès and Igel, 2016).
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <brood/buffer.hpp>

#include "serializer.hpp"

namespace brood::detail {

/// A generation's samples, in the memory of the Covariance that they are given to.
struct NormalSamples {
  Rows<const double> z;
  /// Of each sample. Those of the worse half are negative.
  std::span<const double> weights;
};

/// Single vectors are in host memory.
class Covariance {
 public:
  struct Rates {
    double decay;
    double rank_one;
    double rank_mu;
  };

  Covariance() = default;
  Covariance(const Covariance&) = delete;
  Covariance& operator=(const Covariance&) = delete;
  virtual ~Covariance() = default;

  /// A z for each row.
  virtual void transform(Rows<const double> z, Rows<double> steps) = 0;
  /// The sum of the samples with positive weights, and A times that.
  virtual void recombine(const NormalSamples& samples, std::span<double> z,
                         std::span<double> step) = 0;
  /// Adds `path` and the samples to M. A negative weight counts as if its sample had the usual
  /// length.
  virtual void adapt(const NormalSamples& samples, std::span<const double> path, Rates rates) = 0;
  /// Moves M into A, and `path` along with it. False if M is not positive definite.
  virtual bool factorize(std::span<double> path) = 0;
  /// Of each coordinate, under A alone.
  virtual void deviations(std::span<double> to) = 0;
  /// Multiplies those.
  virtual void stretch(std::span<const double> factors) = 0;
  /// Both kinds of full matrix have the same format.
  virtual void serialize(const Serializer& state) = 0;
};

class HostCovariance : public Covariance {
 public:
  /// Turns a step into its z.
  virtual void whiten(std::span<double> step) const = 0;
};

/// Each starts as the identity. With a `context`, large products use its threads, to the same bits.
std::unique_ptr<HostCovariance> full_covariance(std::size_t size, Context* context = nullptr);
std::unique_ptr<HostCovariance> diagonal_covariance(std::size_t size);
/// Loads cuBLAS and cuSOLVER, or throws Error.
std::unique_ptr<Covariance> gpu_covariance(Context& context, std::size_t size);

}  // namespace brood::detail
