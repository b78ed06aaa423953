#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "optimizer.hpp"

namespace brood::detail {

/// L-SHADE (Tanabe and Fukunaga, 2014): differential evolution that draws its rates around those
/// that succeeded lately, with a population that shrinks over the budget. Early on it overlooks
/// small violations, as in Takahama and Sakai's epsilon-constrained method.
class Shade final : public Optimizer {
 public:
  struct Settings {
    std::size_t first_population;
    std::size_t last_population;
    std::uint64_t budget;
  };

  Shade(const Domain& domain, const Settings& settings);

  void start_from(std::span<const Trial> trials) override {
    members_.assign(trials.begin(), trials.end());
  }
  std::vector<Vector> ask(Rng& rng) override;
  void tell(std::span<const Trial> trials, Rng& rng) override;
  [[nodiscard]] bool converged() const override;
  void serialize(const Serializer& state) override;

 private:
  /// The sum of the constraints' excesses, each on its own scale, unless that is overlooked.
  [[nodiscard]] double excess(const Trial& trial) const;
  [[nodiscard]] bool beats(const Trial& a, const Trial& b) const;
  void measure_constraints();
  [[nodiscard]] Vector cross(std::size_t own, double weight, double rate, Rng& rng) const;
  void select(std::span<const Trial> trials);
  void shrink(Rng& rng);

  const Domain* domain_;
  Settings settings_;
  std::uint64_t spent_ = 0;
  /// Best first.
  std::vector<Trial> members_;
  /// Parents that have been replaced, for the differences.
  std::vector<Trial> archive_;
  /// The memories of F and CR, and the next place in them.
  Vector weights_;
  Vector rates_;
  std::size_t turn_ = 0;
  /// F and CR of each trial that is out.
  std::vector<double> drawn_;
  Vector scales_;
  double first_epsilon_ = 0;
  double epsilon_ = 0;
};

}  // namespace brood::detail
