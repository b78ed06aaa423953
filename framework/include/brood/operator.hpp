// The kinds of operator. Each call handles a whole batch, in device memory.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include <brood/component.hpp>
#include <brood/population.hpp>
#include <brood/problem.hpp>
#include <brood/rng.hpp>

namespace brood {

/// Chooses parents.
class Selection : public Component {
 public:
  static constexpr std::string_view kKind = "selection";

  /// Asks in `layout` for what it needs of the problem: misses, or a cohort.
  virtual void request(const Task& /*task*/, Layout& /*layout*/) {}
  /// Allocates what choosing from `population` will need.
  virtual void reserve(const Population& /*population*/) {}
  /// Fills `picks` with indices into `population`, whose merits are in `merit`.
  virtual void select(const Population& population, std::span<const double> merit,
                      std::span<std::uint32_t> picks, Streams streams) = 0;
};

/// An operator that writes genomes. It is registered for the space that it understands.
class Variation : public Component {
 public:
  /// Throws InputError if the options do not suit `space`.
  virtual void setup(const Space& /*space*/) {}
};

/// Draws the first generation.
class Initialization : public Variation {
 public:
  static constexpr std::string_view kKind = "initialization";

  virtual void initialize(Population& population, Streams streams) = 0;
};

/// Makes children from two parents.
class Crossover : public Variation {
 public:
  static constexpr std::string_view kKind = "crossover";

  /// For a crossover that looks at its parents' fitness.
  virtual void reserve(const Population& /*parents*/) {}

  /// Child `first + i` becomes a copy of `parents[mothers[i]]` and then, wherever
  /// `crossed[i]` is not 0, is crossed with `parents[fathers[i]]`.
  struct Matings {
    const Population* parents;
    std::span<const std::uint32_t> mothers;
    std::span<const std::uint32_t> fathers;
    std::span<const std::uint8_t> crossed;
  };
  virtual void cross(Population& children, std::size_t first, const Matings& matings,
                     Streams streams) = 0;
};

/// Changes genomes in place.
class Mutation : public Variation {
 public:
  static constexpr std::string_view kKind = "mutation";

  /// Mutates individual `first + i` wherever `chosen[i]` is not 0.
  virtual void mutate(Population& population, std::size_t first,
                      std::span<const std::uint8_t> chosen, Streams streams) = 0;
};

}  // namespace brood
