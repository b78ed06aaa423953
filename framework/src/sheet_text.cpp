#include <brood/internal/sheet_text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace brood::detail {

std::string to_text(const Sheet& sheet) {
  std::vector<std::size_t> widths;
  for (const auto& row : sheet.rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t k = 0; k < row.size(); ++k) widths[k] = std::max(widths[k], row[k].size());
  }
  std::string text;
  for (const auto& row : sheet.rows) {
    for (std::size_t k = 0; k < row.size(); ++k)
      text += k + 1 < row.size() ? fmt::format("{:<{}}  ", row[k], widths[k]) : row[k];
    text += '\n';
  }
  return text;
}

}  // namespace brood::detail
