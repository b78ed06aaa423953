// Brings a table's columns into the range of a network.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <brood/archive.hpp>
#include <brood/buffer.hpp>

namespace brood::detail {

/// Gives each column a mean of 0 and a standard deviation of 1, or makes it 0 if it is constant.
struct Scaling {
  /// In floats, as exports then take, unless they would blur a column or it must be in `doubles`.
  static Scaling of(Rows<const double> inputs, bool doubles);
  static Scaling in_floats(Rows<const double> inputs);

  [[nodiscard]] std::vector<float> apply(std::span<const double> inputs) const;

  /// As such a champion file has it. Throws InputError unless it is for `width` columns.
  static Scaling of_version_1(const Archive& champion, std::size_t width);

  std::vector<double> offsets;
  std::vector<double> factors;
  /// Whether (x - offset) * factor is worked out in doubles.
  bool doubles = false;
};

}  // namespace brood::detail
