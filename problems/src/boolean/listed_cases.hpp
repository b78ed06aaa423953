#pragma once

#include <cstdint>
#include <vector>

#include <brood/evaluators/boolean.hpp>

#include "truth_table.hpp"

namespace brood::detail {

/// Every case that a table's rows make ON or OFF, once and labelled, in tables of `batch` cases.
/// Empty if other cases matter too, or if the rows stand for too many.
std::vector<BooleanTable> listed_cases(const Cover& table, std::uint32_t batch);

}  // namespace brood::detail
