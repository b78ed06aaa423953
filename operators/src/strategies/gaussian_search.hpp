#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

#include <brood/registry.hpp>
#include <brood/strategy.hpp>
#include <brood/vectors.hpp>

#include "selection/ranking.hpp"

namespace brood::detail {

/// A normal distribution of one variable, whose range counts as 0 to 1.
struct Normal {
  double mean;
  double deviation;
};

/// Weighted sums over the candidates of one variable, in standard deviations from its mean.
struct Moments {
  double first;
  double second;
};

/// The base of strategies that draw every generation from a normal distribution for each variable,
/// and move those toward the better draws. A draw outside the bounds is moved onto them.
class GaussianSearch : public Strategy {
 public:
  void options(Options& options) override;
  void setup(Context& context, const Task& task, Assembly& assembly) override;
  Population& candidates() final { return candidates_; }
  void ask(Step step) final;
  /// The first of them also becomes the mean.
  void start_from(const Population& starts, Step step) final;
  void tell(Step step) final;
  [[nodiscard]] const Population& population() const final { return scored_; }
  void admitted() final {
    throw InputError(
        "this strategy keeps a distribution and no individuals, so it takes no --islands");
  }
  void save(Archive& archive) const override;
  void load(const Archive& archive) override;

 protected:
  /// With `mirrored`, draws come in opposite pairs.
  GaussianSearch(double sigma, bool mirrored) : sigma_(sigma), mirrored_(mirrored) {}

  /// Gives each place of `ranks` its weight.
  virtual void weigh(Ranks ranks, std::span<double> weights) = 0;
  virtual void update(std::span<const Moments> moments, std::span<Normal> normals, Step step) = 0;

  [[nodiscard]] std::size_t variables() const { return normals_.size(); }
  [[nodiscard]] double first_sigma() const { return sigma_; }

 private:
  void draw(Step step);

  std::uint32_t size_ = 256;
  double sigma_;
  bool mirrored_;

  std::variant<Reals, Floats> space_;
  Population candidates_;
  Population scored_;
  Ranking ranking_;
  Buffer<Normal> normals_;
  /// Merits, and then weights.
  Buffer<double> values_;
  /// A row of sums for each share of the candidates. The first ends up with their total.
  Buffer<Moments> moments_;
};

template <class Search, class Genomes>
struct GaussianSearchOf final : Search {
  using Space = Genomes;
};

template <class Search>
void register_gaussian_search(Registry& registry, const char* name, const char* summary) {
  registry.strategy<GaussianSearchOf<Search, Reals>>(name, summary);
  registry.strategy<GaussianSearchOf<Search, Floats>>(name, summary);
}

}  // namespace brood::detail
