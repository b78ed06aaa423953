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
  Merits(const Population& population, Direction direction, double parsimony)
      : fitness_(population.fitness()),
        sizes_(population.sizes()),
        direction_(direction),
        penalty_(direction == Direction::maximize ? -parsimony : parsimony) {}

  BROOD_HD double operator[](std::size_t i) const {
    return merit_of(fitness_[i][0] + penalty_ * sizes_[i], direction_);
  }

 private:
  Rows<const double> fitness_;
  std::span<const std::uint32_t> sizes_;
  Direction direction_;
  double penalty_;
};

/// Fills `merit` with those.
void compute_merit(const Population& population, Direction direction, double parsimony,
                   std::span<double> merit);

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
    const auto count = static_cast<std::uint32_t>(keys.size());
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    // Two binary searches in step, so that their loads overlap.
    for (std::uint32_t left = count; left > 1; left -= left / 2) {
      first += keys[first + left / 2 - 1] < key ? left / 2 : 0;
      last += keys[last + left / 2] <= key ? left / 2 : 0;
    }
    return {first, last + 1};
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
