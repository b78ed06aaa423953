// What a plain struct must have to be registered. Each check makes one short compile error, and its
// result keeps the compiler from going on to make long ones.
#pragma once

#include <array>
#include <concepts>
#include <span>
#include <type_traits>

#include <brood/detail/adapter.hpp>
#include <brood/rng.hpp>
#include <brood/space.hpp>
#include <brood/vectors.hpp>

namespace brood::detail {

/// A number, or a std::array with one for each objective and constraint.
template <class T>
concept Score = std::is_arithmetic_v<T> ||
                // NOLINTNEXTLINE(modernize-type-traits): tuple_size_v is an error for a vector.
                (std::is_arithmetic_v<typename T::value_type> && std::tuple_size<T>::value > 0);

template <class T>
concept HasVariables = requires(const T plain) {
  { plain.space() } -> std::convertible_to<Variables>;
};

template <class T>
concept HasSpace = HasVariables<T> || requires(const T plain) {
  { plain.space() } -> GenomeSpace;
};
template <class T>
using SpaceOf =
    std::conditional_t<HasVariables<T>, Reals, decltype(std::declval<const T&>().space())>;

// The extra argument of a fitness function is Rng& if it is noisy.
template <class T, class... Extra>
concept HasFitness = requires(const T plain, ConstViewOf<SpaceOf<T>> genome, Extra... extra) {
  { plain.fitness(genome, extra...) } -> Score;
};
template <class T, class... Extra>
concept HasHostFitness = requires(const T plain, ConstViewOf<SpaceOf<T>> genome, Extra... extra) {
  { plain.host_fitness(genome, extra...) } -> Score;
};
template <class T>
concept HostOnly = HasHostFitness<T> || HasHostFitness<T, Rng&>;
template <class T>
concept Noisy = HasFitness<T, Rng&> || HasHostFitness<T, Rng&>;

// The first argument of an operator is Team if its members share the work.
template <class T, class... Shared>
concept Initializes =
    requires(const T plain, Rng& rng, typename T::Space space, ViewOf<typename T::Space> genome,
             Shared... team) { plain.initialize(team..., rng, space, genome); };
template <class T, class... Shared>
concept Crosses = requires(const T plain, Rng& rng, typename T::Space space,
                           ViewOf<typename T::Space> child, ConstViewOf<typename T::Space> mate,
                           Shared... team) { plain.cross(team..., rng, space, child, mate); };
template <class T, class... Shared>
concept Mutates =
    requires(const T plain, Rng& rng, typename T::Space space, ViewOf<typename T::Space> genome,
             Shared... team) { plain.mutate(team..., rng, space, genome); };

template <class T, bool kOnHost = false>
consteval bool check_struct() {
  constexpr bool kMade = std::is_default_constructible_v<T>;
  constexpr bool kCopied = kOnHost || std::is_trivially_copyable_v<T>;
  static_assert(kMade, "Brood: the type needs a default constructor");
  static_assert(
      kCopied,
      "Brood: the type is copied to the GPU, so it must be trivially copyable: hold data in "
      "brood::Array and paths in brood::InputFile");
  return kMade && kCopied;
}

/// One that is given as a value needs no default constructor, and stays on the host if it must.
template <class T, bool kGiven = false>
consteval bool check_problem() {
  static_assert(HasSpace<T>,
                "Brood: a problem needs 'space() const' that returns brood::Bits, Integers, Reals, "
                "Floats, Permutations or Variables");
  if constexpr (HasSpace<T>) {
    constexpr bool kScored = HasFitness<T> || Noisy<T> || HostOnly<T>;
    static_assert(
        kScored,
        "Brood: a problem needs 'BROOD_HD fitness(genome) const' or 'host_fitness(genome) const' "
        "that returns a number or a std::array. The genome is a brood::BitView for Bits, a "
        "std::span<const double> for Reals and Variables, a std::span<const float> for Floats, and "
        "otherwise a "
        "std::span<const int>");
    if constexpr (kScored && kGiven) return true;
    if constexpr (kScored && !kGiven) return check_struct<T, HostOnly<T>>();
  }
  return false;
}

template <class T>
consteval bool check_selection() {
  constexpr bool kSelects = requires(const T plain, Rng& rng, std::span<const double> merit) {
    { plain.select(rng, merit) } -> std::integral;
  };
  static_assert(kSelects,
                "Brood: a selection needs 'BROOD_HD select(brood::Rng&, std::span<const double> "
                "merit) const' "
                "that returns an index");
  return kSelects && check_struct<T>();
}

template <class T>
consteval bool check_variation() {
  constexpr bool kNamed = requires { requires GenomeSpace<typename T::Space>; };
  static_assert(kNamed,
                "Brood: an operator must name its genomes, as in 'using Space = brood::Reals;'");
  return kNamed && check_struct<T>();
}

template <class T>
consteval bool check_initialization() {
  constexpr bool kHas = Initializes<T> || Initializes<T, Team>;
  static_assert(kHas || !check_variation<T>(),
                "Brood: an initialization needs 'BROOD_HD void initialize(brood::Rng&, const "
                "Space&, genome) const'. The genes of Reals are doubles");
  return check_variation<T>() && kHas;
}

template <class T>
consteval bool check_crossover() {
  constexpr bool kHas = Crosses<T> || Crosses<T, Team>;
  static_assert(kHas || !check_variation<T>(),
                "Brood: a crossover needs 'BROOD_HD void cross(brood::Rng&, const Space&, child, "
                "mate) const'. The genes of Reals are doubles");
  return check_variation<T>() && kHas;
}

template <class T>
consteval bool check_mutation() {
  constexpr bool kHas = Mutates<T> || Mutates<T, Team>;
  static_assert(
      kHas || !check_variation<T>(),
      "Brood: a mutation needs 'BROOD_HD void mutate(brood::Rng&, const Space&, genome) const'. "
      "The genes of Reals are doubles");
  return check_variation<T>() && kHas;
}

}  // namespace brood::detail
