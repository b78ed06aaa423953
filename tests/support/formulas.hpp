// Builds real-valued programs, and runs them in the plainest way: recursively, with libm's doubles.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <brood/internal/formula.hpp>
#include <brood/rng.hpp>

namespace brood::test {

using detail::Formula;

/// Its inputs are a, b and c.
Formula formula(const std::string& text);
std::string text_of(const Formula& formula);
/// With every function, and up to `depth` levels of them.
Formula random_formula(Rng& rng, std::uint32_t inputs, int depth);

double value_of(const Formula& formula, std::span<const float> inputs);

/// Rows of a, b and c from `low` to `high`, and then the formula's value.
std::vector<float> table_of(const Formula& formula, std::size_t rows, float low = 1,
                            float high = 3);

/// Whether they agree to `tolerance` of 1 + |expected|, or are the same infinity, or both NaN.
bool agree(double actual, double expected, double tolerance);

}  // namespace brood::test
