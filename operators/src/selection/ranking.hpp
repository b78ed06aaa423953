#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include <brood/buffer.hpp>
#include <brood/operator.hpp>
#include <brood/population.hpp>
#include <brood/problem.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

/// Each individual's merit: the first objective, less `parsimony` for each unit of size.
class Merits {
 public:
  Merits(const Population& population, double parsimony)
      : fitness_(population.fitness()),
        sizes_(population.sizes()),
        ordering_(population.ordering()),
        parsimony_(parsimony) {}

  BROOD_HD double operator[](std::size_t i) const {
    return ordering_.merit(fitness_[i], 0, parsimony_ * sizes_[i]);
  }

 private:
  Rows<const double> fitness_;
  std::span<const std::uint32_t> sizes_;
  Ordering ordering_;
  double parsimony_;
};

/// Fills `merit` with those, without parsimony.
void compute_merit(const Population& population, std::span<double> merit);

/// How many of the ascending `values` come before the first that fails `before`.
template <class T, class Before>
BROOD_HD std::uint32_t count_before(std::span<const T> values, Before before) {
  std::size_t low = 0;
  for (std::size_t high = values.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (before(values[middle])) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return static_cast<std::uint32_t>(low);
}

/// Individuals from best to worst, ties by index.
struct Ranks {
  std::span<const std::uint32_t> order;
  /// Ascending, and equal where merit is equal.
  std::span<const std::uint64_t> keys;

  /// The first place that ties with `place`, and one past the last.
  [[nodiscard]] BROOD_HD std::pair<std::uint32_t, std::uint32_t> ties(std::size_t place) const {
    const std::uint64_t key = keys[place];
    return {count_before(keys, [key](std::uint64_t other) { return other < key; }),
            count_before(keys, [key](std::uint64_t other) { return other <= key; })};
  }

  /// The individual at `place` or any that ties with it, so that index gives no advantage.
  BROOD_HD std::uint32_t draw(Rng& rng, std::uint32_t place) const {
    const auto [first, end] = ties(place);
    return order[first + rng.below(end - first)];
  }
};

/// Sorts populations of up to one size.
class Ranking {
 public:
  Ranking() = default;
  Ranking(Context& context, std::size_t size);

  /// The result is on the device, and holds until the next call.
  Ranks rank(std::span<const double> merit) { return sort(merit, false); }
  /// The same, but ties keep the order that the last call gave them.
  Ranks rank_again(std::span<const double> merit) { return sort(merit, true); }

 private:
  Ranks sort(std::span<const double> merit, bool again);

  Context* context_ = nullptr;
  Buffer<std::uint64_t> keys_;
  Buffer<std::uint32_t> order_;
  Buffer<std::byte> scratch_;
};

}  // namespace brood::detail
