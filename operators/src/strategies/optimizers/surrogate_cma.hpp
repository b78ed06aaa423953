#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "cma_run.hpp"
#include "quadratic_model.hpp"

namespace brood::detail {

/// lq-CMA-ES (Hansen, 2019). A quadratic model of the latest trials ranks each generation. Its best
/// samples are evaluated, more and more of them, until the model agrees with their ranks. If it
/// fits all but exactly, its minimum is a sample of the next generation.
class SurrogateCma final : public CmaRun {
 public:
  /// After that many `evaluations` it goes on as a plain run, whose generations cost far less time.
  SurrogateCma(const Domain& domain, const Settings& settings, std::uint64_t evaluations);

  std::vector<Vector> ask(Rng& rng) override;
  void tell(std::span<const Trial> trials, Rng& rng) override;
  void serialize(const Serializer& state) override;

 private:
  /// Models work in the distribution's own coordinates, where the trials are spread evenly.
  [[nodiscard]] Vector whitened(const Vector& x) const;
  void fit_model();
  void inject_minimum();
  /// Kendall's tau of the model and the costs, over the latest trials.
  [[nodiscard]] double agreement() const;
  void finish_generation();
  [[nodiscard]] bool is_plain() const { return left_ == 0 && samples_.empty(); }

  std::uint64_t left_;
  /// Oldest first.
  std::vector<Trial> archive_;
  /// It follows from the archive and the distribution.
  std::optional<QuadraticModel> model_;
  /// This generation's, in the order of `z_`.
  std::vector<Trial> samples_;
  /// How many of them are evaluated. They come first.
  std::size_t evaluated_ = 0;
};

}  // namespace brood::detail
