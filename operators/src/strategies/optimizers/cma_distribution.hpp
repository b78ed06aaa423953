#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "covariance.hpp"
#include "optimizer.hpp"

namespace brood::detail {

/// Hansen's default for that many variables.
std::size_t default_cma_population(std::size_t size);

/// The normal distribution of one run of CMA-ES, with its active update, in the notation of
/// Hansen's tutorial (2016). Whoever holds it draws and ranks the samples, and folds them into the
/// cube.
class CmaDistribution {
 public:
  /// Of a generation: those of the best sample and the middle one.
  struct Costs {
    double best;
    double median;
  };

  /// `domain` and `covariance` must outlive it.
  CmaDistribution(const Domain& domain, Covariance& covariance, bool diagonal, std::size_t lambda,
                  double sigma);

  /// From the best sample to the worst.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }
  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] double sigma() const { return sigma_; }
  [[nodiscard]] std::uint64_t generation() const { return generation_; }
  /// Centres it on a point of the cube.
  void move_to(const Vector& x);

  void update(const NormalSamples& samples);
  /// After update(). `record` is the least cost that earlier runs have found.
  void check_progress(Costs costs, double record);
  [[nodiscard]] bool converged() const { return converged_; }

  void serialize(const Serializer& state);

 private:
  /// Keeps each whole variable wide enough that some samples take another value, and none too wide.
  void keep_levels_apart();
  [[nodiscard]] bool steps_have_no_effect() const;
  [[nodiscard]] bool stagnates() const;

  const Domain* domain_;
  Covariance* covariance_;
  double n_;
  std::vector<double> weights_;
  double mu_eff_ = 0;
  double c_sigma_ = 0;
  double d_sigma_ = 0;
  double c_c_ = 0;
  double c_1_ = 0;
  double c_mu_ = 0;
  double weight_sum_ = 0;
  /// Generations from one factorisation to the next.
  std::uint64_t gap_ = 1;
  /// Of any coordinate. A wider distribution is folded over itself, and a large population then
  /// settles between the cube and its mirror image.
  double widest_;

  Vector mean_;
  double sigma_;
  /// Both paths are in units of z.
  Vector p_sigma_;
  Vector p_c_;
  /// What is left of the paths' start at zero.
  double cold_ = 1;
  Vector deviations_;
  std::uint64_t generation_ = 0;
  std::vector<double> bests_;
  std::vector<double> medians_;
  bool converged_ = false;
};

}  // namespace brood::detail
