#include "summary_words.hpp"

#include <map>
#include <string>
#include <utility>

#include <brood/internal/text.hpp>

#include "unicode.hpp"

namespace brood::detail {
namespace {

std::map<std::u32string, SummaryWord> list_summary_words() {
  using enum SummaryWord::Statistic;
  const std::pair<std::string_view, SummaryWord> lists[] = {
      // NOLINT(*-avoid-c-arrays)
      {"total totals grandtotal subtotal sum sums summe gesamt gesamtergebnis insgesamt somme "
       "totalgénéral suma soma totale totaal summa razem итого всего 合計 合计 总计 Σ ∑",
       {kSum}},
      {"mean means average averages avg mittelwert durchschnitt moyenne promedio gemiddelde "
       "среднее 平均",
       {kMean}},
      {"all overall", {kSum, true}},
      {"min minimum", {kMin, true}},
      {"max maximum", {kMax, true}},
      {"count", {kCount, true}},
      {"sd", {kDeviation, true}},
      {"std stdev stddev standarddeviation", {kDeviation}},
      {"median variance stderr standarderror", {kOther}},
      {"var se sem range mode 25% 50% 75%", {kOther, true}}};
  std::map<std::u32string, SummaryWord> words;
  for (const auto& [list, meaning] : lists) {
    for (const std::string_view word : split(list, " ")) words.emplace(fold_name(word), meaning);
  }
  return words;
}

}  // namespace

std::optional<SummaryWord> summary_word(std::string_view cell) {
  static const std::map<std::u32string, SummaryWord> kWords = list_summary_words();
  std::u32string whole;
  std::optional<SummaryWord> part;
  for (const std::string_view piece : split(cell, " .:=_-*()[]")) {
    const std::u32string word = fold_name(piece);
    whole += word;
    const auto found = kWords.find(word);
    if (found != kWords.end() && !found->second.may_be_name) part = {found->second.statistic, true};
  }
  const auto found = kWords.find(whole);
  return found == kWords.end() ? part : found->second;
}

}  // namespace brood::detail
