#include "confusion.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "escape.hpp"

namespace brood::detail {

void Confusion::add(std::size_t actual, std::optional<std::size_t> answer) {
  ++rows_;
  right_ += answer == actual ? 1 : 0;
  if (answer) ++counts_[actual * classes_.size() + *answer];
}

Sheet Confusion::sheet() const {
  constexpr std::size_t kMaxClasses = 30;
  const std::size_t count = classes_.size();
  std::vector<std::size_t> mistakes(count);
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    if (i / count == i % count) continue;
    mistakes[i / count] += counts_[i];
    mistakes[i % count] += counts_[i];
  }
  std::vector<std::size_t> shown(count);
  std::iota(shown.begin(), shown.end(), 0);
  std::ranges::stable_sort(shown, std::greater(), [&](std::size_t k) { return mistakes[k]; });
  shown.resize(std::min(count, kMaxClasses));
  std::ranges::sort(shown);

  Sheet sheet{{{count > kMaxClasses ? "most confused classes \\ answer" : "class \\ answer"}}};
  for (const std::size_t actual : shown) {
    sheet.rows.front().push_back(classes_[actual]);
    std::vector<std::string>& row = sheet.rows.emplace_back(1, classes_[actual]);
    for (const std::size_t answer : shown)
      row.push_back(std::to_string(counts_[actual * count + answer]));
  }
  return sheet;
}

std::optional<std::size_t> likeliest(std::span<const double> probabilities) {
  if (std::isnan(probabilities.front())) return std::nullopt;
  return std::ranges::max_element(probabilities) - probabilities.begin();
}

std::vector<std::string> likeliest_classes(std::span<const double> probabilities,
                                           const std::vector<std::string>& classes) {
  std::vector<std::string> names(classes.size());
  std::ranges::transform(classes, names.begin(), on_one_line);
  std::vector<std::string> lines(probabilities.size() / names.size());
  for (std::size_t row = 0; row < lines.size(); ++row) {
    if (const auto best = likeliest(probabilities.subspan(row * names.size(), names.size())))
      lines[row] = names[*best];
  }
  return lines;
}

}  // namespace brood::detail
