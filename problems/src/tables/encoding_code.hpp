// An TableEncoding as source code, for exports. Each function takes the features that its model
// reads.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "encoding.hpp"

namespace brood::detail {

/// What a reader of a formula must know about its columns, as lines that start with `comment`.
std::string encoding_remarks(const TableEncoding& encoding, std::span<const std::size_t> features,
                             std::string_view comment);

/// A C expression for a feature, where `values` is the array of all inputs' values.
std::string c_feature(const TableEncoding& encoding, std::size_t feature, std::string_view values,
                      bool doubles);
/// brood_category() and brood_days(), which make values of cells, as far as the table has a use for
/// them. They include nothing.
std::string c_value_functions(const TableEncoding& encoding);

/// A Python expression for a feature's array, where X has the cells.
std::string python_feature(const TableEncoding& encoding, std::size_t feature);
/// The functions that those expressions call. They need NumPy as np.
std::string python_value_functions(const TableEncoding& encoding,
                                   std::span<const std::size_t> features);

}  // namespace brood::detail
