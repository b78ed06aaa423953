// A table of action values that many agents add to at once.
#pragma once

#include <cstddef>
#include <cstdint>

#include <brood/buffer.hpp>
#include <brood/portable.hpp>

namespace brood::detail {

/// A sum of returns, in integers so that the order of adding does not matter. The three parts reach
/// down to 2^-64, where a far goal's discounted reward still shows.
struct ReturnSum {
  std::uint64_t count;
  std::uint64_t whole;
  std::uint64_t coarse;
  std::uint64_t fine;

  BROOD_HD static ReturnSum of(float value) {
    // Past this a sum could overflow. NaN counts as the worst.
    constexpr float kMax = 0x1p31F;
    value = value > -kMax ? (value < kMax ? value : +kMax) : -kMax;
    const auto next_digits = [&value] {
      const auto digits = static_cast<std::int64_t>(value);
      value = (value - static_cast<float>(digits)) * 0x1p32F;
      return static_cast<std::uint64_t>(digits);
    };
    return {1, next_digits(), next_digits(), next_digits()};
  }

  BROOD_HD void add(const ReturnSum& more) {
    *this = {count + more.count, whole + more.whole, coarse + more.coarse, fine + more.fine};
  }
  BROOD_HD void add_atomically(const ReturnSum& more) {
    atomic_add(count, more.count);
    if (more.whole != 0) atomic_add(whole, more.whole);
    if (more.coarse != 0) atomic_add(coarse, more.coarse);
    if (more.fine != 0) atomic_add(fine, more.fine);
  }

  [[nodiscard]] BROOD_HD double total() const {
    const auto real = [](std::uint64_t part) {
      return static_cast<double>(static_cast<std::int64_t>(part));
    };
    return real(whole) + (real(coarse) + real(fine) * 0x1p-32) * 0x1p-32;
  }
};

/// An entry is `state * actions + action`. Its value is a weighted mean of its returns, in which
/// later ones weigh more, since they come from a better policy.
struct QTable {
  float* values;
  /// The weight behind each value.
  double* weights;
  /// What has come in since the last merge. Copies of the table spread the agents' atomics.
  Rows<ReturnSum> sums;
  /// What agents act on: `values` or, without rounds, a copy that follows each new return.
  float* live;
  /// Of a return that comes in now.
  double weight;

  /// The value that merging `sum` gives an entry.
  [[nodiscard]] BROOD_HD float merged(std::size_t entry, const ReturnSum& sum) const {
    const auto count = static_cast<double>(sum.count);
    const double old = values[entry];
    return static_cast<float>(old + weight * (sum.total() - count * old) /
                                        (weights[entry] + weight * count));
  }

  /// Adds a return and shows it to all agents. Another's may overtake it in `live`, but none is
  /// lost from the sums.
  BROOD_HD void publish(std::size_t entry, float value) const {
    ReturnSum& sum = sums[0][entry];
    sum.add_atomically(ReturnSum::of(value));
    const ReturnSum seen{racy_load(sum.count), racy_load(sum.whole), racy_load(sum.coarse),
                         racy_load(sum.fine)};
    racy_store(live[entry], merged(entry, seen));
  }
};

}  // namespace brood::detail
