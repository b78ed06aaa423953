#include "scaling.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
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

/// `factor` is the column's own.
bool fits_floats(std::vector<double> column, double factor) {
  constexpr double kLargest = 1e37;
  // Errors of rounding, in standard deviations.
  constexpr double kUnseen = 1e-4;
  constexpr double kCoarse = 1e-2;
  double error = 0;
  for (const double x : column) {
    if (std::abs(x) > kLargest) return false;
    error = std::max(error, std::abs(x - as_float(x)) * factor);
  }
  if (factor > kLargest || error > kCoarse) return false;
  if (error <= kUnseen) return true;
  // Between the two, floats will do if they tell most of the values apart.
  std::ranges::sort(column);
  column.erase(std::ranges::unique(column).begin(), column.end());
  return 2 * std::ranges::unique(column, {}, as_float).size() < column.size();
}

}  // namespace

Scaling Scaling::of(Rows<const double> inputs) {
  Scaling scaling;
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

void Scaling::save(Archive& archive) const {
  archive.put("scaling.offsets", std::span(offsets));
  archive.put("scaling.factors", std::span(factors));
  archive.put<std::uint8_t>("scaling.doubles", doubles ? 1 : 0);
}

Scaling Scaling::load(const Archive& archive, std::size_t width) {
  Context host("cpu", 1);
  const auto read = [&]<class T>(const char* name, T /*type*/) {
    std::vector<T> values(width);
    archive.get(name, host, std::span(values));
    return std::vector<double>(values.begin(), values.end());
  };
  if (archive.version() == 1) return {read("scaling.offsets", 0.F), read("scaling.factors", 0.F)};
  return {read("scaling.offsets", 0.0), read("scaling.factors", 0.0),
          archive.get<std::uint8_t>("scaling.doubles") != 0};
}

}  // namespace brood::detail
