// A CPU thread's rows: arrays in its cache, which loops pass over in vectors.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "fit_plan.hpp"

namespace brood::detail::real {

/// Calls `body(row)` for each row below `count`. A row may touch nothing of another.
template <class Body>
void each_row(std::uint32_t count, Body body) {
#pragma omp simd
  for (std::size_t row = 0; row < count; ++row) body(row);
}

/// A faster function that gives the same on these arguments, if there is one.
inline Function faster(Function function, const float* arguments, std::uint32_t count) {
  if (function != Function::sin && function != Function::cos) return function;
  std::uint32_t distant = 0;
  for (std::uint32_t i = 0; i < count; ++i) distant += is_near(arguments[i]) ? 0 : 1;
  if (distant > 0) return function;
  return function == Function::sin ? Function::near_sin : Function::near_cos;
}

/// As Fitter asks. Values are pointers to tiles, so loading and storing cost nothing.
struct CpuLanes {
  using Values = const float*;
  using Results = float*;
  static constexpr std::uint32_t kSpareTiles = 4;

  template <class Body>
  static void each(Body body) {
    each_row(kFitTile, body);
  }
  static std::uint32_t row_of(std::size_t own) { return static_cast<std::uint32_t>(own); }
  static Values read(const float* column) { return column; }
  static Values load(const float* tile) { return tile; }
  static Results results(float* tile) { return tile; }
  static void store(Results /*values*/, float* /*tile*/) {}
  static Function fastest(Function function, Values a) { return faster(function, a, kFitTile); }

  /// Adds the dot product of each pair of `count` tiles to a packed triangle.
  static void add_products(const float* tiles, std::uint32_t count, double* triangle) {
    const auto pair_at = [&](std::uint32_t i) {
      return Pair{tiles + std::size_t{i} * kFitTile,
                  tiles + std::size_t{std::min(i + 1, count - 1)} * kFitTile};
    };
    for (std::uint32_t i = 0; i < count; i += 2) {
      for (std::uint32_t j = 0; j <= i; j += 2) {
        const Four sums = dots(pair_at(i), pair_at(j));
        for (std::uint32_t k = 0; k < 4; ++k) {
          if (i + k / 2 < count && j + k % 2 <= i + k / 2)
            triangle[packed(i + k / 2, j + k % 2)] += sums[k];
        }
      }
    }
  }

 private:
  using Pair = std::array<const float*, 2>;
  using Four [[gnu::vector_size(16)]] = float;
  using Eight [[gnu::vector_size(32)]] = float;
  struct Block {
    Eight at[4];  // NOLINT(modernize-avoid-c-arrays): a template would drop the vector's size
  };

  /// The sums of eight lanes from `lane` on, for each of `a` with each of `b`.
  static Block lane_sums(const Pair& a, const Pair& b, std::uint32_t lane) {
    const auto eight = [](const float* from) {
      Eight values;
      std::memcpy(&values, from, sizeof values);
      return values;
    };
    Block sums{};
    for (std::uint32_t k = 0; k < 4; ++k)
      sums.at[k] = eight(a[k / 2] + lane) * eight(b[k % 2] + lane);
    for (std::uint32_t row = lane + kLanes; row < kFitTile; row += kLanes) {
      for (std::uint32_t k = 0; k < 4; ++k)
        sums.at[k] += eight(a[k / 2] + row) * eight(b[k % 2] + row);
    }
    return sums;
  }

  /// In a warp's order: each of 32 lanes adds every 32nd row, and the lanes are added by halves.
  static Four dots(const Pair& a, const Pair& b) {
    const auto plus = [](Block x, const Block& y) {
      for (std::uint32_t k = 0; k < 4; ++k) x.at[k] += y.at[k];
      return x;
    };
    const Block all = plus(plus(lane_sums(a, b, 0), lane_sums(a, b, 16)),
                           plus(lane_sums(a, b, 8), lane_sums(a, b, 24)));
    const auto fours = [](Eight x, Eight y) {
      return __builtin_shufflevector(x, y, 0, 1, 2, 3, 8, 9, 10, 11) +
             __builtin_shufflevector(x, y, 4, 5, 6, 7, 12, 13, 14, 15);
    };
    const Eight x = fours(all.at[0], all.at[2]);
    const Eight y = fours(all.at[1], all.at[3]);
    const Eight twos = __builtin_shufflevector(x, y, 0, 1, 8, 9, 4, 5, 12, 13) +
                       __builtin_shufflevector(x, y, 2, 3, 10, 11, 6, 7, 14, 15);
    return __builtin_shufflevector(twos, twos, 0, 2, 4, 6) +
           __builtin_shufflevector(twos, twos, 1, 3, 5, 7);
  }
};

}  // namespace brood::detail::real
