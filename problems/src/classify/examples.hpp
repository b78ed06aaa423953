// A table's rows as a classifier learns from them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/rng.hpp>

#include "tables/encoding.hpp"

namespace brood::detail {

/// A row of `inputs` and a class for each example.
struct Examples {
  std::vector<double> inputs;
  std::vector<std::uint32_t> classes;

  /// `row` ends with its class.
  void add(std::span<const double> row) {
    inputs.insert(inputs.end(), row.begin(), row.end() - 1);
    classes.push_back(static_cast<std::uint32_t>(row.back()));
  }
};

/// Marks about `share` of each class, but never all of one. Each row ends with its class.
std::vector<bool> hold_out(const TableRows& examples, double share, Rng rng);

}  // namespace brood::detail
