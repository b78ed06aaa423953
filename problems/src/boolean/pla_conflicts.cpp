// Comparing every pair of rows would be quadratic, so they are first split on one input after
// another: rows that disagree on an input share no case.
#include "pla_conflicts.hpp"

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

namespace brood::detail {
namespace {

using RowNumbers = std::vector<std::uint32_t>;

class ConflictSearch {
 public:
  ConflictSearch(Rows<const char> rows, std::size_t inputs) : rows_(rows), inputs_(inputs) {}

  /// Every pair from `on` and `off` is known to agree on the inputs before `input`.
  std::optional<Conflict> search(const RowNumbers& on, const RowNumbers& off, std::size_t input) {
    constexpr std::size_t kFewPairs = 64;
    if (on.size() * off.size() <= kFewPairs || input == inputs_) return compare(on, off, input);
    spend(on.size() + off.size());
    // These three hold each pair that agrees on this input once.
    for (const auto& [on_values, off_values] : {std::pair{"0-", "0-"}, {"1", "1-"}, {"-", "1"}}) {
      const auto found =
          search(with(on, input, on_values), with(off, input, off_values), input + 1);
      if (found) return found;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] RowNumbers with(const RowNumbers& numbers, std::size_t input,
                                std::string_view values) const {
    RowNumbers kept;
    std::ranges::copy_if(numbers, std::back_inserter(kept), [&](std::uint32_t row) {
      return rows_[row][input] == values.front() || rows_[row][input] == values.back();
    });
    return kept;
  }

  std::optional<Conflict> compare(const RowNumbers& on, const RowNumbers& off, std::size_t input) {
    for (const std::uint32_t one : on) {
      for (const std::uint32_t zero : off) {
        const auto a = rows_[one];
        const auto b = rows_[zero];
        std::size_t i = input;
        while (i < inputs_ && (a[i] == b[i] || a[i] == '-' || b[i] == '-')) ++i;
        if (i == inputs_) {
          for (; i < a.size(); ++i) {
            if (a[i] == '1' && b[i] == '0') return Conflict{one, zero, i - inputs_};
          }
        }
        spend(1 + i - input);
      }
    }
    return std::nullopt;
  }

  void spend(std::size_t steps) {
    constexpr std::size_t kMaxSteps = 1'000'000'000;
    steps_ += steps;
    if (steps_ > kMaxSteps) throw InputError("too many rows overlap to check that they agree");
  }

  Rows<const char> rows_;
  std::size_t inputs_;
  std::size_t steps_ = 0;
};

}  // namespace

std::optional<Conflict> find_conflict(Rows<const char> rows, std::size_t inputs) {
  RowNumbers on;
  RowNumbers off;
  for (std::uint32_t row = 0; row < rows.count; ++row) {
    const auto outputs = rows[row].subspan(inputs);
    if (std::ranges::find(outputs, '1') != outputs.end()) on.push_back(row);
    if (std::ranges::find(outputs, '0') != outputs.end()) off.push_back(row);
  }
  return ConflictSearch(rows, inputs).search(on, off, 0);
}

}  // namespace brood::detail
