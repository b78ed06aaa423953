// A table's rows on the host, in doubles: what every result is fitted to and scored on.
#pragma once

#include <span>
#include <vector>

#include <brood/evaluators/real.hpp>
#include <brood/internal/losses.hpp>
#include <brood/rng.hpp>

#include "tables/encoding.hpp"

namespace brood::detail {

struct Spread {
  double mean = 0;
  double deviation = 0;
};

/// No square overflows on the way.
Spread spread_of(std::span<const double> values, std::span<const double> weights = {});

/// A view of rows that each hold the inputs and then the target.
class Samples {
 public:
  Samples() = default;
  /// `weights` is empty, or has one for each row.
  explicit Samples(Rows<const double> table, std::span<const double> weights = {});

  [[nodiscard]] Rows<const double> table() const { return table_; }
  [[nodiscard]] std::size_t count() const { return table_.count; }
  [[nodiscard]] double target(std::size_t row) const { return table_[row].back(); }
  [[nodiscard]] std::size_t inputs() const { return table_.width - 1; }
  [[nodiscard]] bool is_weighted() const { return !weights_.empty(); }
  /// They have a mean of 1.
  [[nodiscard]] double weight(std::size_t row) const {
    return weights_.empty() ? 1 : weights_[row] / mean_weight_;
  }
  [[nodiscard]] std::vector<double> column(std::size_t index) const;
  /// At most `count` rows. They keep the spread and the unit of all.
  [[nodiscard]] Samples first(std::size_t count) const;

  /// Of the target.
  [[nodiscard]] Spread spread() const { return spread_; }
  /// What errors are measured in, so that their squares fit a double: the target's deviation,
  /// unless it has none.
  [[nodiscard]] double unit() const;
  /// A row's loss near `prediction`, in units. The logistic loss has none.
  [[nodiscard]] Parabola<double> parabola(std::size_t row, double prediction, RealLoss kind,
                                          double floor = 1) const;
  [[nodiscard]] double unit(RealLoss kind) const { return kind == RealLoss::logistic ? 1 : unit(); }
  /// The constant with the least squared or logistic loss.
  [[nodiscard]] double best_constant(RealLoss kind) const;
  /// The mean loss of a prediction for each row, in units. NaN unless all are finite.
  [[nodiscard]] double loss(std::span<const double> predictions, RealLoss kind) const;

 private:
  Rows<const double> table_;
  std::span<const double> weights_;
  double mean_weight_ = 1;
  Spread spread_;
};

/// The rows are in a random order, so any stretch of them is a fair sample.
class Split {
 public:
  /// The first so many are held out.
  Split(TableRows shuffled, std::size_t held_out_rows);
  Split(const Split&) = delete;
  Split& operator=(const Split&) = delete;
  ~Split() = default;

  Samples all;
  Samples training;
  /// May have no rows.
  Samples held_out;

 private:
  TableRows rows_;
};

void shuffle(TableRows& table, Rng rng);

}  // namespace brood::detail
