// What the training rows decide about the columns: the fill for gaps, and which categories count.
#pragma once

#include <string>
#include <vector>

#include "encoding.hpp"

namespace brood::detail {

/// Completes `found`, whose categories are all that occur, and gives the categories in `values`
/// their new places. Rows that are `held_out` have no say. Adds a note for each column that
/// changes.
TableEncoding learn_encoding(const TableEncoding& found, Rows<double> values,
                             const std::vector<bool>& held_out, std::vector<std::string>& notes);

}  // namespace brood::detail
