#pragma once

#include <string>

#include <brood/figure.hpp>

namespace brood::detail {

/// A line for each row, in columns.
std::string to_text(const Sheet& sheet);

}  // namespace brood::detail
