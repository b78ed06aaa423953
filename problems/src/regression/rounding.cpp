#include "rounding.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <set>

#include <brood/internal/text.hpp>
#include <brood/options.hpp>

#include "calculator.hpp"
#include "digits.hpp"

namespace brood::detail {
namespace {

constexpr std::size_t kSampledRows = 256;
/// The coarsest rounding that counts, in standard deviations of the target. More, as with labels 0
/// and 1, would excuse any formula.
constexpr double kMaxRounding = 0.01;
/// The standard deviation of a rounding error, in units of the last digit.
const double kUniformDeviation = 1 / std::sqrt(12.0);

/// Each row's error, and the derivative by each input that the formula reads.
struct Errors {
  Errors(const Formula& formula, const Samples& samples)
      : inputs(formula.inputs()),
        values(values_of(formula, samples.table())),
        derivatives(derivatives_of(formula, samples.table(), By::inputs)) {
    for (std::size_t row = 0; row < values.size(); ++row) values[row] -= samples.target(row);
  }

  [[nodiscard]] double derivative(std::size_t k, std::size_t row) const {
    return derivatives[k * values.size() + row];
  }

  std::vector<std::size_t> inputs;
  std::vector<double> values;
  std::vector<double> derivatives;
};

double root_mean_square(std::span<const double> values) {
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

bool all_within(std::span<const double> values, double limit) {
  return std::ranges::all_of(values, [limit](double value) { return std::abs(value) <= limit; });
}

/// Up to `most` rows that differ in those columns.
std::vector<std::size_t> distinct_rows(const Samples& samples, std::span<const std::size_t> columns,
                                       std::size_t most) {
  std::set<std::vector<double>> seen;
  std::vector<std::size_t> found;
  for (std::size_t row = 0; row < samples.count() && found.size() < most; ++row) {
    std::vector<double> cells;
    for (const std::size_t column : columns) cells.push_back(samples.table()[row][column]);
    if (seen.insert(std::move(cells)).second) found.push_back(row);
  }
  return found;
}

/// Whether neighbours along `column` have nearly the same error, as an imitation of the law has:
/// Durbin and Watson's statistic is 2 for independent errors.
bool has_trend(std::span<const double> errors, const Samples& samples, std::size_t column,
               std::vector<std::size_t> rows) {
  constexpr double kMinStatistic = 0.4;
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return samples.table()[row][column]; });
  double squares = 0;
  double steps = 0;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    squares += std::pow(errors[rows[i]], 2);
    steps += std::pow(errors[rows[i]] - errors[rows[i - 1]], 2);
  }
  return steps <= kMinStatistic * squares;
}

}  // namespace

Rounding::Column::Column(std::span<const double> values) {
  bool short_floats = true;
  bool long_floats = true;
  for (const double value : values) {
    if (value == 0) continue;
    digits = std::max(digits, digits_of(value));
    last_decade = std::min(last_decade, decade_of(value) - digits_of(value) + 1);
    const auto narrow = static_cast<float>(std::clamp(value, -1e38, 1e38));
    short_floats = short_floats && as_written(narrow) == value;
    long_floats = long_floats && narrow == value;
  }
  const bool whole = last_decade >= 0 && all_within(values, 0x1p53);
  // Spreadsheets write 15 digits. Any number of up to 7 could be a float's.
  if (!whole && digits >= 14) precision = std::max(precision, power_of_ten(1 - digits));
  if (!whole && ((short_floats && digits >= 8) || (long_floats && digits >= 12)))
    precision = 0x1p-23;

  const double deviation = spread_of(values).deviation;
  if (deviation == 0) return;
  std::vector<double> steps;
  for (const double value : values) steps.push_back(step_at(value) / deviation);
  coarseness = root_mean_square(steps);
  may_be_cut = last_decade != 0 && coarseness <= kMaxRounding;
}

double Rounding::Column::step_at(double value) const {
  return std::pow(10.0,
                  value == 0 ? last_decade : std::max(last_decade, decade_of(value) - digits + 1));
}

Rounding::Rounding(const Samples& samples) {
  // How much steeper than its deviations suggest a law may be in an input, squared.
  constexpr double kSteepness = 10;
  const Samples some = samples.first(kSampledRows);
  for (std::size_t k = 0; k < some.table().width; ++k) columns_.emplace_back(some.column(k));
  const Column& target = columns_.back();
  double steps = std::pow(target.coarseness, 2);
  for (const Column& input : std::span(columns_).first(columns_.size() - 1))
    steps += input.may_be_cut ? kSteepness * std::pow(input.coarseness, 2) : 0;
  const double arithmetic =
      target.precision * (std::abs(samples.spread().mean) / samples.unit() + 1);
  most_error_ =
      std::min(steps / 4 + kSteepness * arithmetic * arithmetic, 2 * kMaxRounding * kMaxRounding);
}

Exactness Rounding::exactness(const Formula& formula, const Samples& samples) const {
  constexpr double kWorstRow = 8;
  const double precision = columns_.back().precision;
  const double deviation = samples.spread().deviation;
  // Adding an offset rounds only once.
  const double last_place = precision == kDoubleArithmetic ? 0x1p-52 : precision;
  const Errors errors(formula, samples);
  const auto passes = [&](double magnification) {
    std::vector<double> scaled(samples.count());
    for (std::size_t row = 0; row < samples.count(); ++row) {
      const double target = samples.target(row);
      const double own = last_place * std::abs(target) +
                         precision * std::abs(target - samples.spread().mean) +
                         precision * samples.unit();
      double inherited = 0;
      for (std::size_t k = 0; k < errors.inputs.size(); ++k)
        inherited += std::abs(precision * samples.table()[row][errors.inputs[k]] *
                              errors.derivative(k, row));
      const double allowed = own + std::min(inherited, magnification * own);
      scaled[row] = errors.values[row] /
                    (deviation > 0 ? std::min(allowed, kMaxRounding * deviation) : allowed);
    }
    return all_within(scaled, kWorstRow) && root_mean_square(scaled) <= 1;
  };
  if (passes(1000)) return Exactness::strict;
  return passes(1e12) ? Exactness::loose : Exactness::none;
}

bool Rounding::is_within_digits(const Formula& formula, const Samples& samples) const {
  constexpr std::size_t kMinRows = 12;
  const Errors errors(formula, samples);
  const std::vector<std::size_t> distinct = distinct_rows(samples, errors.inputs, kSampledRows);
  if (distinct.size() < kMinRows) return false;
  const double luck = 1 / std::sqrt(static_cast<double>(distinct.size()));

  // The target was computed from the inputs as they are written, or before they were cut.
  return std::ranges::any_of(std::array{false, true}, [&](bool inputs_cut) {
    std::vector<double> expected(samples.count());
    std::vector<double> scaled(samples.count());
    for (std::size_t row = 0; row < samples.count(); ++row) {
      double step = columns_.back().step_at(samples.target(row));
      for (std::size_t k = 0; k < errors.inputs.size() && inputs_cut; ++k) {
        const Column& input = columns_[errors.inputs[k]];
        const double own = input.step_at(samples.table()[row][errors.inputs[k]]);
        if (input.may_be_cut) step = std::hypot(step, own * errors.derivative(k, row));
      }
      expected[row] = kUniformDeviation * step / samples.unit();
      scaled[row] = errors.values[row] / (kUniformDeviation * step);
    }
    const auto trends = [&](std::size_t column) {
      return has_trend(scaled, samples, column, distinct);
    };
    const double size = root_mean_square(scaled);
    return root_mean_square(expected) <= kMaxRounding && all_within(scaled, inputs_cut ? 5 : 3) &&
           size >= 0.7 - luck && size <= 1.15 + luck && std::ranges::none_of(errors.inputs, trends);
  });
}

bool Rounding::explains(const Formula& formula, const Samples& samples) const {
  std::vector<std::size_t> inputs = formula.inputs();
  if (inputs.empty()) {
    inputs.resize(samples.table().width - 1);
    std::iota(inputs.begin(), inputs.end(), 0);
  }
  const std::size_t needed = 2 * formula.constants().size() + 2;
  return distinct_rows(samples, inputs, needed).size() == needed &&
         (exactness(formula, samples) != Exactness::none || is_within_digits(formula, samples));
}

}  // namespace brood::detail
