#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <brood/internal/formula.hpp>

namespace brood::detail {

struct Columns {
  std::vector<std::string> inputs;
  std::string target;
};

std::vector<std::string> formula_formats();
/// `format` is one of those.
std::string export_formula(const Formula& formula, const Columns& columns, std::string_view format);

}  // namespace brood::detail
