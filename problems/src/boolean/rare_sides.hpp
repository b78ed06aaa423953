#pragma once

#include <cstdint>
#include <vector>

#include <brood/evaluators/boolean.hpp>

#include "truth_table.hpp"

namespace brood::detail {

/// For each output that `probe`, a uniform sample in host memory, seldom finds ON or seldom OFF:
/// cubes where it is. OFF cubes that the table does not list are found and added to it.
std::vector<std::vector<std::uint32_t>> find_rare_sides(Cover& table, const BooleanCases& probe);

}  // namespace brood::detail
