#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "optimizer.hpp"

namespace brood::detail {

/// Runs one optimiser after another, each until it converges. The next is of the regime that is
/// furthest behind its share of the evaluations. With only large and small runs of CMA-ES, that is
/// Hansen's BIPOP (2009); with only large ones, Auger and Hansen's IPOP (2005).
class Portfolio final : public Optimizer {
 public:
  enum Regime : std::uint8_t { kLarge, kSmall, kShade, kRegimes };

  struct Settings {
    /// Of the first run of CMA-ES.
    std::size_t population = 0;
    double sigma = 0;
    bool diagonal = false;
    /// With none, there is no restart.
    std::array<double, kRegimes> shares{};
    /// Whether each large run has twice the population of the last.
    bool doubles = true;
    /// Whether large runs search the wider surroundings of the best point, and leave the rest of
    /// the cube to the small ones. The first then has four times the population.
    bool returns_to_best = false;
    bool opens_with_line_search = false;
    /// How many of the first evaluations go to lq-CMA-ES.
    std::uint64_t surrogate = 0;
    /// What it plans for; 0 if that is not known.
    std::uint64_t budget = 0;
    /// No generation of differential evolution is smaller.
    std::size_t least_batch = 4;
  };

  Portfolio(const Domain& domain, const Settings& settings);

  void start_from(std::span<const Trial> trials) override;
  std::vector<Vector> ask(Rng& rng) override;
  void tell(std::span<const Trial> trials, Rng& rng) override;
  [[nodiscard]] bool converged() const override;
  void serialize(const Serializer& state) override;

 private:
  /// All that makes an optimiser again.
  struct Stage {
    enum Method : std::uint8_t { kNone, kLineSearch, kCma, kSurrogateCma, kDifferential };
    std::uint8_t method = kNone;
    std::uint8_t regime = kSmall;
    std::uint64_t population = 0;
    double sigma = 0;
    /// 0 for no limit.
    std::uint64_t budget = 0;
    std::uint64_t spent = 0;
    /// A coordinate that stays at one level.
    static constexpr std::size_t kNoneHeld = ~std::size_t{0};
    std::size_t held = kNoneHeld;
    double level = 0;
  };

  [[nodiscard]] std::uint64_t spent() const {
    return spent_[kLarge] + spent_[kSmall] + spent_[kShade] + opening_;
  }
  [[nodiscard]] std::optional<std::uint64_t> left() const;
  [[nodiscard]] std::size_t largest_population() const;
  [[nodiscard]] Stage restart(Rng& rng);
  /// A small run that holds a whole variable next to its best value, while the others adapt. Alone,
  /// such a move mostly breaks a constraint or leaves a valley.
  [[nodiscard]] std::optional<Stage> neighbour(Rng& rng) const;
  void begin_stage(Rng& rng);
  void make_optimizer();

  const Domain* domain_;
  Settings settings_;
  Stage stage_;
  std::unique_ptr<Optimizer> optimizer_;
  std::vector<Trial> starts_;
  std::optional<Trial> best_;
  /// Whether the present stage has found that.
  bool leads_ = false;
  /// How many of those neighbours have been tried in vain.
  std::uint64_t moves_ = 0;
  std::uint64_t opening_ = 0;
  std::array<std::uint64_t, kRegimes> spent_{};
  /// The latest large population, the evaluations of its run, and the budget of the latest L-SHADE.
  std::uint64_t large_ = 0;
  std::uint64_t large_run_ = 0;
  std::uint64_t shade_run_ = 0;
};

}  // namespace brood::detail
