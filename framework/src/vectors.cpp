#include <brood/vectors.hpp>

#include <fmt/format.h>

#include <cmath>
#include <vector>

#include <brood/error.hpp>

namespace brood {
namespace {

void check_size(int size) {
  constexpr int kMaxLength = 1 << 28;
  if (size < 1 || size > kMaxLength) {
    throw InputError(fmt::format("a genome's size must be from 1 to {}, not {}", kMaxLength, size));
  }
}

}  // namespace

void Bits::check() const { check_size(size); }

void Bits::check(std::span<const Gene> genome) const {
  if (size % 32 != 0 && genome.back() >> (size % 32) != 0) {
    throw InputError("a bit string has ones past its end");
  }
}

template <class T>
void Bounded<T>::check() const {
  check_size(size);
  for (const std::size_t count : {lowers.size(), uppers.size(), kinds.size()}) {
    if (count != 0 && count != genes()) {
      throw InputError(fmt::format("there are {} bounds for {} variables", count, size));
    }
  }
  for (std::size_t i = 0; i < (lowers.size() + uppers.size() > 0 ? genes() : 1); ++i) {
    const double low = lowest(i);
    const double high = highest(i);
    if (!(low <= high) || low + 1 < -kMaxMagnitude || high > kMaxMagnitude) {
      throw InputError(fmt::format(
          "the lower bound ({}) must not exceed the upper ({}), and both must be within {:.0e}",
          lowest(i), highest(i), static_cast<double>(kMaxMagnitude)));
    }
  }
}

template <class T>
void Bounded<T>::check(std::span<const Gene> genome) const {
  for (std::size_t i = 0; i < genome.size(); ++i) {
    if (clamp(i, genome[i]) != genome[i]) {
      throw InputError(fmt::format("variable {} of a genome is outside its bounds{}", i,
                                   is_whole(i) && !std::is_integral_v<T> ? ", or not whole" : ""));
    }
  }
}

template struct Bounded<int>;
template struct Bounded<float>;
template struct Bounded<double>;

void Permutations::check() const { check_size(size); }

void Permutations::check(std::span<const Gene> genome) const {
  std::vector<bool> seen(genes());
  for (const int item : genome) {
    if (item < 0 || item >= size || seen[item]) throw InputError("a genome is not a permutation");
    seen[item] = true;
  }
}

}  // namespace brood
