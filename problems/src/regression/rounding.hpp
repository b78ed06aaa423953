// What "solved" means for a table: all that a formula leaves is the rounding of the table's own
// numbers. Those come from arithmetic in doubles or floats, and may be cut to fewer digits.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <brood/internal/formula.hpp>

#include "samples.hpp"

namespace brood::detail {

/// The relative error of a few operations.
inline constexpr double kDoubleArithmetic = 0x1p-50;

/// Whether a formula's errors are those of computing it.
enum class Exactness : std::uint8_t {
  none,
  /// Only because it magnifies the last digit of an input, as 0.1*t - 1.7e8 does a timestamp's.
  loose,
  strict,
};

class Rounding {
 public:
  /// Tells from the first rows how each column was written.
  explicit Rounding(const Samples& samples);

  [[nodiscard]] Exactness exactness(const Formula& formula, const Samples& samples) const;
  /// Whether its errors are those of the digits that were cut off: as large, and with no pattern.
  [[nodiscard]] bool is_within_digits(const Formula& formula, const Samples& samples) const;
  /// Whether it is exact or within the digits, on enough distinct rows that its constants cannot
  /// simply interpolate them.
  [[nodiscard]] bool explains(const Formula& formula, const Samples& samples) const;

  /// About the largest mean squared error that could pass, in the samples' units.
  [[nodiscard]] double most_error() const { return most_error_; }

 private:
  struct Column {
    explicit Column(std::span<const double> values);
    /// The worth of a cell's last digit, whether the column has fixed decimals or fixed digits.
    [[nodiscard]] double step_at(double value) const;

    int last_decade = std::numeric_limits<double>::max_exponent10;
    int digits = 0;
    /// The relative error of the arithmetic that it seems to come from.
    double precision = kDoubleArithmetic;
    /// The root mean square of its steps, in deviations.
    double coarseness = 0;
    /// False for whole and short numbers, such as those of a grid, which are taken to be exact.
    bool may_be_cut = false;
  };

  std::vector<Column> columns_;
  double most_error_ = 0;
};

}  // namespace brood::detail
