// One of each thing that a plugin can add, for both devices.
#include <array>
#include <numbers>
#include <utility>
#include <vector>

#include <brood/plugin.hpp>

namespace portable {

/// Least on every variable's lower bound.
struct Slope {
  static constexpr auto direction = brood::Direction::minimize;
  brood::Array<double> lowers;

  void setup(brood::Data& data) { lowers = data.place(std::vector{-1.5, 0.25}); }
  [[nodiscard]] brood::Reals space() const { return {.size = 2, .upper = 1.5, .lowers = lowers}; }
  [[nodiscard]] BROOD_HD double fitness(std::span<const double> x) const { return x[0] + x[1]; }
};

struct Noise {
  [[nodiscard]] brood::Reals space() const { return {3}; }
  BROOD_HD double fitness(std::span<const double> /*x*/, brood::Rng& rng) const {
    return rng.normal();
  }
};

/// Three objectives, not all in one direction, from the rows of a matrix.
struct Trade {
  static constexpr std::array direction{brood::Direction::maximize, brood::Direction::minimize,
                                        brood::Direction::maximize};
  brood::Array<int> prices;

  void setup(brood::Data& data) { prices = data.place(std::vector{1, 2, 2, 1, -1, 0}); }
  [[nodiscard]] brood::Integers space() const { return {2, 0, 3}; }
  [[nodiscard]] BROOD_HD std::array<int, 3> fitness(std::span<const int> x) const {
    std::array<int, 3> totals{};
    for (std::size_t k = 0; k < 3; ++k)
      totals[k] = prices.rows(2)[k][0] * x[0] + prices.rows(2)[k][1] * x[1];
    return totals;
  }
};

/// The cheapest can that holds a litre.
struct Can {
  static constexpr auto direction = brood::Direction::minimize;
  static constexpr brood::Constraints constraints{.inequalities = 1};

  static brood::Variables space() {
    using brood::Variable;
    return {Variable::real("radius", 1, 20), Variable::log("height", 1, 100),
            Variable::choice("metal", {"steel", "tin"})};
  }
  [[nodiscard]] BROOD_HD std::array<double, 2> fitness(std::span<const double> x) const {
    const double lid = std::numbers::pi * x[0] * x[0];
    const double price = x[2] == 0 ? 3 : 2;
    return {price * 2 * lid * (1 + x[1] / x[0]), 1000 - lid * x[1]};
  }
};

struct Zeros {
  using Space = brood::Reals;
  BROOD_HD void initialize(brood::Rng& /*rng*/, const Space& space, std::span<double> x) const {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = space.clamp(i, 0.0);
  }
};

struct Midpoint {
  using Space = brood::Reals;
  BROOD_HD void cross(brood::Rng& /*rng*/, const Space& /*space*/, std::span<double> child,
                      std::span<const double> mate) const {
    for (std::size_t i = 0; i < child.size(); ++i) child[i] = (child[i] + mate[i]) / 2;
  }
};

struct Duel {
  BROOD_HD std::uint32_t select(brood::Rng& rng, std::span<const double> merit) const {
    const std::uint32_t a = rng.below(static_cast<std::uint32_t>(merit.size()));
    const std::uint32_t b = rng.below(static_cast<std::uint32_t>(merit.size()));
    return merit[a] >= merit[b] ? a : b;
  }
};

class RandomSearch final : public brood::Strategy {
 public:
  void options(brood::Options& options) override {
    options.add("draws", draws_, "in a generation").at_least(1);
  }
  void setup(brood::Context& context, const brood::Task& task, brood::Assembly& assembly) override {
    std::string name;
    initialization_ = &assembly.make<brood::Initialization>(name, task.space);
    initialization_->setup(task.space);
    drawn_ = brood::Population(context, {.space = task.space}, draws_);
    scored_ = brood::Population(context, {.space = task.space}, draws_);
  }
  brood::Population& candidates() override { return drawn_; }
  void ask(brood::Step step) override {
    initialization_->initialize(drawn_, step.streams("draws"));
  }
  void tell(brood::Step /*step*/) override { std::swap(drawn_, scored_); }
  [[nodiscard]] const brood::Population& population() const override { return scored_; }
  void save(brood::Archive& archive) const override { scored_.save(archive, "population"); }
  void load(const brood::Archive& archive) override { scored_.load(archive, "population"); }

 private:
  int draws_ = 10;
  brood::Initialization* initialization_ = nullptr;
  brood::Population drawn_;
  brood::Population scored_;
};

}  // namespace portable

BROOD_PLUGIN(registry) {
  registry.problem<portable::Slope>("slope");
  registry.problem<portable::Can>("can");
  registry.problem<portable::Noise>("noise");
  registry.problem<portable::Trade>("trade");
  registry.initialization<portable::Zeros>("zeros");
  registry.crossover<portable::Midpoint>("midpoint");
  registry.selection<portable::Duel>("duel");
  registry.strategy<portable::RandomSearch>("random-search");
}
