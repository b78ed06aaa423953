#include "scaling.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace brood::detail {
namespace {

std::vector<double> column_of(Rows<const double> inputs, std::size_t k) {
  std::vector<double> column(inputs.count);
  for (std::size_t row = 0; row < inputs.count; ++row) column[row] = inputs[row][k];
  return column;
}

template <class Term>
double mean_over(std::span<const double> column, Term term) {
  double sum = 0;
  for (const double x : column) sum += term(x);
  return sum / static_cast<double>(column.size());
}

double as_float(double x) { return static_cast<float>(x); }

/// Whether floats hold the column well enough. `factor` is one over its standard deviation.
bool fits_floats(std::vector<double> column, double factor) {
  constexpr double kMax = 1e37;
  // Errors of rounding, in standard deviations.
  constexpr double kUnseen = 1e-4;
  constexpr double kCoarse = 1e-2;
  double error = 0;
  for (const double x : column) {
    if (std::abs(x) > kMax) return false;
    error = std::max(error, std::abs(x - as_float(x)) * factor);
  }
  if (factor > kMax || error > kCoarse) return false;
  if (error <= kUnseen) return true;
  // Between the two, floats will do if they tell most of the values apart.
  std::ranges::sort(column);
  column.erase(std::ranges::unique(column).begin(), column.end());
  return 2 * std::ranges::unique(column, {}, as_float).size() < column.size();
}

}  // namespace

Scaling Scaling::of(Rows<const double> inputs, bool doubles) {
  Scaling scaling{{}, {}, doubles};
  for (std::size_t k = 0; k < inputs.width; ++k) {
    const std::vector<double> column = column_of(inputs, k);
    const auto [least, most] = std::ranges::minmax(column);
    const double middle = least / 2 + most / 2;
    const double reach = most / 2 - least / 2;
    double offset = middle;
    double factor = 0;
    // 0.3 and 0.1 + 0.2 are one value.
    if (reach > std::numeric_limits<double>::epsilon() * std::abs(middle)) {
      // Within [-1, 1], no square overflows or vanishes.
      const auto unit = [&](double x) { return (x - middle) / reach; };
      const double mean = mean_over(column, unit);
      const double variance =
          mean_over(column, [&](double x) { return std::pow(unit(x) - mean, 2); });
      offset += mean * reach;
      factor = std::min(1 / (std::sqrt(variance) * reach), std::numeric_limits<double>::max());
    }
    scaling.offsets.push_back(offset);
    scaling.factors.push_back(factor);
    scaling.doubles = scaling.doubles || !fits_floats(column, factor);
  }
  return scaling.doubles ? scaling : in_floats(inputs);
}

Scaling Scaling::in_floats(Rows<const double> inputs) {
  Scaling scaling;
  for (std::size_t k = 0; k < inputs.width; ++k) {
    const std::vector<double> column = column_of(inputs, k);
    const double offset = as_float(mean_over(column, as_float));
    const double variance =
        mean_over(column, [&](double x) { return std::pow(as_float(x) - offset, 2); });
    const double factor = variance > 0 ? 1 / std::sqrt(variance) : 0;
    scaling.offsets.push_back(offset);
    scaling.factors.push_back(
        as_float(std::min<double>(factor, std::numeric_limits<float>::max())));
  }
  return scaling;
}

std::vector<float> Scaling::apply(std::span<const double> inputs) const {
  const auto narrow = [](double x) { return static_cast<float>(x); };
  std::vector<float> scaled(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::size_t k = i % offsets.size();
    scaled[i] = doubles ? narrow((inputs[i] - offsets[k]) * factors[k])
                        : (narrow(inputs[i]) - narrow(offsets[k])) * narrow(factors[k]);
  }
  return scaled;
}

Scaling Scaling::of_version_1(const Archive& champion, std::size_t width) {
  const auto read = [&](const char* name) {
    const std::span values = champion.array<float>(name);
    require(values.size() == width, "the champion's file is damaged");
    return std::vector<double>(values.begin(), values.end());
  };
  return {read("scaling.offsets"), read("scaling.factors")};
}

}  // namespace brood::detail
