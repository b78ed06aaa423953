#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <brood/internal/formula.hpp>

#include "tables/encoding.hpp"

namespace brood::detail {

struct Columns {
  TableEncoding encoding;
  std::string target;
  /// If there are two, the formula gives the log odds of the second.
  std::vector<std::string> classes{};

  /// What the formula gives.
  [[nodiscard]] std::string heading() const;
};

std::vector<std::string> formula_formats();
/// `format` is one of those.
std::string export_formula(const Formula& formula, const Columns& columns, std::string_view format);

}  // namespace brood::detail
