// Formulas in doubles, with the C library's functions: the arithmetic of results and exports.
#pragma once

#include <cstdint>
#include <vector>

#include <brood/internal/formula.hpp>

namespace brood::detail {

/// For one operand, `b` is ignored.
double value_of(Node function, double a, double b);

/// The formula's value for each row of inputs.
std::vector<double> values_of(const Formula& formula, Rows<const double> table);

enum class By : std::uint8_t { constants, inputs };

/// The derivatives by each of Formula::constants() or Formula::inputs(): for the first of those on
/// every row, then for the next. Where there is none, it is 0.
std::vector<double> derivatives_of(const Formula& formula, Rows<const double> table, By by);

}  // namespace brood::detail
