// A table's rows on the host, in doubles: what every result is fitted to and scored on.
#pragma once

#include <span>
#include <vector>

#include <brood/evaluators/real.hpp>
#include <brood/rng.hpp>

namespace brood::detail {

struct Spread {
  double mean = 0;
  double deviation = 0;
};

/// No square overflows on the way.
Spread spread_of(std::span<const double> values);

/// A view of rows that each hold the inputs and then the target.
class Samples {
 public:
  Samples() = default;
  explicit Samples(Rows<const double> table);

  [[nodiscard]] Rows<const double> table() const { return table_; }
  [[nodiscard]] std::size_t count() const { return table_.count; }
  [[nodiscard]] double target(std::size_t row) const { return table_[row].back(); }
  [[nodiscard]] std::vector<double> column(std::size_t index) const;
  /// At most `count` rows. They keep the spread and the unit of all.
  [[nodiscard]] Samples first(std::size_t count) const;

  /// Of the target.
  [[nodiscard]] Spread spread() const { return spread_; }
  /// What errors are measured in, so that their squares fit a double: the target's deviation,
  /// unless it has none.
  [[nodiscard]] double unit() const;
  /// The loss of a prediction for each row, in units. NaN unless all are finite.
  [[nodiscard]] double loss(std::span<const double> predictions, RealLoss kind) const;

 private:
  Rows<const double> table_;
  Spread spread_;
};

/// The rows are in a random order, so any stretch of them is a fair sample.
class Split {
 public:
  Split(std::vector<double> numbers, std::size_t width, std::size_t held_out_rows, Rng rng);
  Split(const Split&) = delete;
  Split& operator=(const Split&) = delete;
  ~Split() = default;

  Samples all;
  Samples training;
  /// May have no rows.
  Samples held_out;

 private:
  std::vector<double> numbers_;
};

}  // namespace brood::detail
