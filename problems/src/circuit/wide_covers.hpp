#pragma once

#include <vector>

#include "boolean/truth_table.hpp"
#include "covers.hpp"

namespace brood::detail {

/// A cover of each output from the table's own cubes. As far as a bounded effort goes, each drops
/// the literals that it can without reaching an OFF case, and so uses the table's don't-cares.
std::vector<SumOfProducts> widened_covers(const Cover& table);

}  // namespace brood::detail
