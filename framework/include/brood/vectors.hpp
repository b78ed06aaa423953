// Genomes of fixed length: bit strings, bounded integers and reals, and permutations.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <type_traits>

#include <brood/data.hpp>
#include <brood/math.hpp>
#include <brood/portable.hpp>
#include <brood/variables.hpp>

namespace brood {

/// A view of packed bits. `Word` is std::uint32_t or, to read only, const std::uint32_t.
template <class Word>
class BasicBitSpan {
 public:
  constexpr BasicBitSpan(std::span<Word> words, std::size_t size) : words_(words), size_(size) {}

  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  constexpr bool operator[](std::size_t i) const { return (words_[i / 32] >> i % 32 & 1U) != 0; }
  /// The number of ones.
  [[nodiscard]] BROOD_HD int count() const {
    int ones = 0;
    for (const std::uint32_t word : words_) ones += detail::popcount(word);
    return ones;
  }
  /// Bit i is bit i % 32 of word i / 32. Those past size() must stay 0.
  [[nodiscard]] constexpr std::span<Word> words() const { return words_; }

  // A team's members must not write to the same word.
  constexpr void flip(std::size_t i) const { words_[i / 32] ^= 1U << i % 32; }
  constexpr void set(std::size_t i, bool value) const {
    if ((*this)[i] != value) flip(i);
  }

 private:
  std::span<Word> words_;
  std::size_t size_;
};

using BitSpan = BasicBitSpan<std::uint32_t>;
using BitView = BasicBitSpan<const std::uint32_t>;

/// Strings of `size` bits. Fitness functions get a BitView, and operators a BitSpan.
struct Bits {
  using Gene = std::uint32_t;
  static constexpr std::string_view kName = "bits";

  int size = 1;

  [[nodiscard]] constexpr std::size_t genes() const {
    return (static_cast<std::size_t>(size) + 31) / 32;
  }
  template <class Word>
  [[nodiscard]] constexpr BasicBitSpan<Word> view(std::span<Word> genome) const {
    return {genome, static_cast<std::size_t>(size)};
  }

  void check() const;
  void check(std::span<const Gene> genome) const;
};

/// `size` numbers from `lower` to `upper`, both included.
template <class T>
struct Bounded {
  using Gene = T;
  static constexpr std::string_view kName =
      std::is_integral_v<T> ? "integers" : (std::is_same_v<T, float> ? "floats" : "reals");

  /// No bound lies further from 0, since operators take differences of genes.
  static constexpr T kMaxMagnitude = [] {
    if constexpr (std::is_integral_v<T>) return std::numeric_limits<T>::max();
    return static_cast<T>(std::is_same_v<T, float> ? 1e30 : 1e300);
  }();

  int size = 1;
  T lower = 0;
  T upper = 1;
  /// If not empty, a bound for each variable in place of the one above.
  Array<T> lowers{};
  Array<T> uppers{};
  /// Of Reals that stand for Variables.
  Array<Variable::Kind> kinds{};

  [[nodiscard]] constexpr std::size_t genes() const { return static_cast<std::size_t>(size); }
  [[nodiscard]] BROOD_HD T lowest(std::size_t i) const {
    return lowers.size() > 0 ? lowers[i] : lower;
  }
  [[nodiscard]] BROOD_HD T highest(std::size_t i) const {
    return uppers.size() > 0 ? uppers[i] : upper;
  }
  [[nodiscard]] BROOD_HD bool is(std::size_t i, Variable::Kind kind) const {
    return std::is_same_v<T, double> && kinds.size() > 0 && kinds[i] == kind;
  }
  [[nodiscard]] BROOD_HD bool is_whole(std::size_t i) const {
    return std::is_integral_v<T> || is(i, Variable::Kind::integer) || is(i, Variable::Kind::choice);
  }
  /// The nearest value that variable `i` may take. NaN gives its lower bound.
  template <class Number>
  [[nodiscard]] BROOD_HD T clamp(std::size_t i, Number value) const {
    if (!(value > lowest(i))) return lowest(i);
    if (!(value < highest(i))) return highest(i);
    if constexpr (std::is_same_v<T, double>) {
      if (is_whole(i)) return std::rint(static_cast<double>(value)) + 0.0;  // Never -0.
    }
    return static_cast<T>(value);
  }

  // Operators step along a variable's scale. That is its value, or its logarithm, and a whole
  // variable has half a step more at each end, so that each of its values has the same room.
  [[nodiscard]] BROOD_HD T position(std::size_t i, T value) const {
    if constexpr (std::is_same_v<T, double>) {
      if (is(i, Variable::Kind::log)) return math::log(value);
    }
    return value;
  }
  [[nodiscard]] BROOD_HD T first_position(std::size_t i) const {
    return position(i, lowest(i)) - static_cast<T>(is_whole(i) ? 0.5 : 0);
  }
  [[nodiscard]] BROOD_HD T last_position(std::size_t i) const {
    return position(i, highest(i)) + static_cast<T>(is_whole(i) ? 0.5 : 0);
  }
  template <class Number>
  [[nodiscard]] BROOD_HD T value_at(std::size_t i, Number place) const {
    return is(i, Variable::Kind::log) ? clamp(i, math::exp(static_cast<double>(place)))
                                      : clamp(i, place);
  }

  void check() const;
  void check(std::span<const Gene> genome) const;
};

using Integers = Bounded<int>;
using Reals = Bounded<double>;
/// For genes that need no more than seven digits, as a network's weights: half the memory.
using Floats = Bounded<float>;

/// Orders of the numbers from 0 to `size` - 1.
struct Permutations {
  using Gene = int;
  static constexpr std::string_view kName = "permutations";

  int size = 1;

  [[nodiscard]] constexpr std::size_t genes() const { return static_cast<std::size_t>(size); }

  void check() const;
  void check(std::span<const Gene> genome) const;
};

}  // namespace brood
