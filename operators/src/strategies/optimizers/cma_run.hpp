#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "augmented_lagrangian.hpp"
#include "cma_distribution.hpp"
#include "dense.hpp"

namespace brood::detail {

/// One run of CMA-ES on the host. Under constraints it ranks by an augmented Lagrangian.
class CmaRun : public Optimizer {
 public:
  struct Settings {
    std::size_t population;
    double sigma;
    bool diagonal;
    /// The least cost that earlier runs have found.
    double record;
  };

  CmaRun(const Domain& domain, const Settings& settings);

  /// Centres it on the first.
  void start_from(std::span<const Trial> trials) override {
    distribution_.move_to(trials.front().x);
  }
  std::vector<Vector> ask(Rng& rng) override;
  void tell(std::span<const Trial> trials, Rng& rng) override;
  [[nodiscard]] bool converged() const override { return distribution_.converged(); }
  void serialize(const Serializer& state) override;

 protected:
  /// Moves on, given the samples from the best to the worst, and their costs.
  void advance(std::span<const std::size_t> order, CmaDistribution::Costs costs);

  const Domain* domain_;
  double record_;
  std::unique_ptr<HostCovariance> covariance_;
  CmaDistribution distribution_;
  Matrix z_;

 private:
  /// Draws a generation's z.
  void draw(Rng& rng);
  /// The points of the cube that those stand for.
  [[nodiscard]] std::vector<Vector> points() const;

  AugmentedLagrangian lagrangian_;
};

}  // namespace brood::detail
