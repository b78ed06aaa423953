#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "gaussian_process.hpp"

namespace brood::detail {

/// Bayesian optimisation: each point is the one with the most expected improvement, times its
/// chance of being feasible. Two Gaussian processes take turns. One sees the whole cube, and the
/// other only the trials nearest to the best, so that its region shrinks as they crowd in.
class Bayesian final : public Optimizer {
 public:
  /// The first `design` points are a Latin hypercube. `window` points may be out at once.
  Bayesian(const Domain& domain, std::size_t design, std::size_t window);

  void start_from(std::span<const Trial> trials) override {
    trials_.assign(trials.begin(), trials.end());
  }
  std::vector<Vector> ask(Rng& rng) override;
  void tell(std::span<const Trial> trials, Rng& rng) override;
  [[nodiscard]] std::size_t window() const override { return window_; }
  void serialize(const Serializer& state) override;

 private:
  void draw_design(Rng& rng);
  /// Up to `count` trials, best first: the best half of that, and others at random.
  [[nodiscard]] std::vector<const Trial*> across(std::size_t count, Rng& rng) const;
  /// The `count` nearest to the best, best first.
  [[nodiscard]] std::vector<const Trial*> around_best(std::size_t count) const;
  [[nodiscard]] GaussianProcess::Data data_of(std::span<const Trial* const> trials,
                                              bool local) const;
  [[nodiscard]] Vector neighbour(const Vector& x, const Vector& reach, Rng& rng) const;
  [[nodiscard]] bool is_known(const Vector& x) const;
  [[nodiscard]] std::optional<Vector> most_promising(const GaussianProcess& model,
                                                     const GaussianProcess::Data& data, bool local,
                                                     Rng& rng) const;

  const Domain* domain_;
  std::size_t design_size_;
  std::size_t window_;
  std::size_t asked_ = 0;
  /// What is left of the design.
  std::vector<Trial> design_;
  /// Best first.
  std::vector<Trial> trials_;
  std::vector<Trial> pending_;
  GaussianProcess global_;
  GaussianProcess local_;
};

}  // namespace brood::detail
