// Operators on bounded integers and reals. No gene ever leaves its bounds.
#include <cmath>

#include <brood/math.hpp>
#include <brood/vectors.hpp>

#include "catalog.hpp"
#include "genes.hpp"

namespace brood::detail {
namespace numbers {

template <std::floating_point T>
BROOD_HD T draw(Rng& rng, const Bounded<T>& space, std::size_t i) {
  const T first = space.first_position(i);
  return space.value_at(i, first + rng.uniform() * (space.last_position(i) - first));
}

BROOD_HD int draw(Rng& rng, const Integers& space, std::size_t i) {
  const auto lowest = static_cast<std::uint32_t>(space.lowest(i));
  const std::uint32_t values = static_cast<std::uint32_t>(space.highest(i)) - lowest + 1;
  return static_cast<int>(lowest + (values == 0 ? rng.bits() : rng.below(values)));
}

/// `old` after a step along its scale. A whole number moves by at least 1, or small steps would do
/// nothing, and a choice has no scale.
template <class T, class Number>
BROOD_HD T moved(Rng& rng, const Bounded<T>& space, std::size_t i, T old, Number step) {
  if (space.is(i, Variable::Kind::choice)) return draw(rng, space, i);
  if (space.is_whole(i)) step = step < 0 ? std::floor(step) : std::ceil(step);
  return space.value_at(i, space.position(i, old) + step);
}

/// base^(1 / (index + 1)), from which both of Deb's distributions follow.
BROOD_HD float spread(float base, float index) {
  return base > 0 ? math::exp(math::log(base) / (index + 1)) : 0;
}

template <class T>
struct Random {
  using Space = Bounded<T>;

  BROOD_HD void initialize(Team team, Rng& rng, const Space& space, std::span<T> genome) const {
    for_each_gene(team, rng, genome.size(),
                  [&](std::size_t i, Rng& own) { genome[i] = draw(own, space, i); });
  }
};

template <class T>
struct UniformCrossover {
  using Space = Bounded<T>;

  BROOD_HD void cross(Team team, Rng& rng, const Space& /*space*/, std::span<T> child,
                      std::span<const T> mate) const {
    for_each_gene(team, rng, child.size(), [&](std::size_t i, Rng& own) {
      child[i] = own.bits() % 2 == 0 ? child[i] : mate[i];
    });
  }
};

template <class T>
struct PointCrossover {
  using Space = Bounded<T>;
  CutPoints cuts;

  void options(Options& options) { cuts.options(options); }

  BROOD_HD void cross(Team team, Rng& rng, const Space& space, std::span<T> child,
                      std::span<const T> mate) const {
    cuts.for_each(rng, space.size, [&](std::uint32_t begin, std::uint32_t end) {
      team.copy(&child[begin], &mate[begin], end - begin);
    });
  }
};

/// Simulated binary crossover (Deb and Agrawal, 1995), on half of the genes.
template <class T>
struct Sbx {
  using Space = Bounded<T>;
  float index = 15;

  void options(Options& options) {
    options.add("sbx-index", index, "larger keeps a child nearer to a parent").range(0, 1000);
  }

  BROOD_HD void cross(Team team, Rng& rng, const Space& space, std::span<T> child,
                      std::span<const T> mate) const {
    for_each_gene(team, rng, child.size(), [&](std::size_t i, Rng& own) {
      // The low bits are coins: whether to cross this gene, and near which parent.
      const std::uint32_t bits = own.bits();
      if (bits % 2 == 0) return;
      const float u = static_cast<float>(bits >> 8U) * 0x1p-24F;
      const float beta = spread(u <= 0.5F ? 2 * u : 1 / (2 - 2 * u), index);
      const T other = space.position(i, mate[i]);
      const T half_gap = (space.position(i, child[i]) - other) / 2;
      const T mixed =
          space.value_at(i, other + half_gap + (bits / 2 % 2 == 0 ? beta : -beta) * half_gap);
      child[i] = space.is(i, Variable::Kind::choice) ? mate[i] : mixed;
    });
  }
};

/// Changes some genes with `Step`, which gives a gene's new value.
template <class T, class Step>
struct GeneMutation {
  using Space = Bounded<T>;
  GeneRate genes;
  Step step;

  void options(Options& options) {
    genes.options(options);
    step.options(options);
  }
  void setup(const Space& space) { genes.setup(space.size); }

  BROOD_HD void mutate(Rng& rng, const Space& space, std::span<T> genome) const {
    genes.for_each(rng, genome.size(),
                   [&](std::size_t i) { genome[i] = step(rng, space, i, genome[i]); });
  }
};

struct Reset {
  void options(Options& /*options*/) {}

  template <class T>
  BROOD_HD T operator()(Rng& rng, const Bounded<T>& space, std::size_t i, T /*old*/) const {
    return draw(rng, space, i);
  }
};

struct Gaussian {
  float sigma = 0.1F;

  void options(Options& options) {
    options.add("sigma", sigma, "the standard deviation, as a part of a variable's range")
        .range(0, 1000);
  }

  template <class T>
  BROOD_HD T operator()(Rng& rng, const Bounded<T>& space, std::size_t i, T old) const {
    const double range = static_cast<double>(space.last_position(i)) - space.first_position(i);
    return moved(rng, space, i, old, range * sigma * rng.normal());
  }
};

/// Deb and Goyal, 1996.
struct Polynomial {
  float index = 20;

  void options(Options& options) {
    options.add("polynomial-index", index, "larger makes smaller steps").range(0, 1000);
  }

  template <class T>
  BROOD_HD T operator()(Rng& rng, const Bounded<T>& space, std::size_t i, T old) const {
    const float u = rng.uniform();
    const float change = u < 0.5F ? spread(2 * u, index) - 1 : 1 - spread(2 - 2 * u, index);
    return moved(rng, space, i, old, change * (space.last_position(i) - space.first_position(i)));
  }
};

template <class T>
void register_for(Registry& registry) {
  if constexpr (std::floating_point<T>) {
    registry.crossover<Sbx<T>>("sbx", "simulated binary crossover");
    registry.mutation<GeneMutation<T, Polynomial>>("polynomial",
                                                   "takes mostly small steps in some genes");
  }
  registry.initialization<Random<T>>("random", kRandomSummary);
  registry.crossover<UniformCrossover<T>>("uniform", kUniformSummary);
  registry.crossover<PointCrossover<T>>("n-point", kPointSummary);
  registry.mutation<GeneMutation<T, Gaussian>>("gaussian", "adds normal noise to some genes");
  registry.mutation<GeneMutation<T, Reset>>("reset", "draws some genes anew");
}

}  // namespace numbers

void register_number_operators(Registry& registry) {
  using namespace numbers;
  register_for<double>(registry);
  register_for<float>(registry);
  register_for<int>(registry);
}

}  // namespace brood::detail
