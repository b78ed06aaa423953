// The labels that people give a row of totals or other statistics.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace brood::detail {

struct SummaryWord {
  enum class Statistic : std::uint8_t { kSum, kMean, kMin, kMax, kCount, kDeviation, kOther };

  Statistic statistic;
  /// Whether it may well be a name, as "Max" and "Total Recall" are.
  bool may_be_name = false;
};

/// Ignores case, spaces and punctuation.
std::optional<SummaryWord> summary_word(std::string_view cell);

}  // namespace brood::detail
