#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/evaluators/boolean.hpp>
#include <brood/vectors.hpp>

namespace brood::detail {

/// A value for each input.
using Case = std::vector<bool>;

/// Owns tables of cases on a device.
class CaseTables {
 public:
  CaseTables() = default;
  CaseTables(Context& context, std::uint32_t inputs, std::uint32_t outputs, std::uint32_t count,
             std::size_t tables = 1)
      : view_{nullptr, inputs, outputs, count, tables}, words_(context, view_.words()) {
    view_.data = words_.span().data();
  }

  [[nodiscard]] const BooleanCases& view() const { return view_; }
  void clear() { words_.zero(); }

 private:
  BooleanCases view_;
  Buffer<std::uint32_t> words_;
};

/// The values of `input` on cases 32 * `word` and on, where a case's number spells its inputs.
BROOD_HD constexpr std::uint32_t counting_bits(std::uint32_t input, std::uint32_t word) {
  if (input >= 5) return (word >> (input - 5) & 1U) != 0 ? ~0U : 0;
  const std::uint32_t run = 1U << input;
  return ~0U / ((1U << run) + 1) << run;
}

BROOD_HD constexpr void set_bit(std::span<std::uint32_t> words, std::size_t index, bool value) {
  BitSpan(words, words.size() * 32).set(index, value);
}

/// The share of the output bits that matter which a program gets right.
BROOD_HD constexpr double accuracy(std::uint32_t errors, std::uint32_t cared) {
  return cared == 0 ? 1 : static_cast<double>(cared - errors) / cared;
}

/// Fills the inputs of one table with the cases numbered from `first`, a multiple of 32.
void enumerate_cases(Context& context, const BooleanCases& cases, std::uint32_t first = 0);

/// For each table, counts the output bits that matter.
void count_cared(Context& context, const BooleanCases& cases, std::span<std::uint32_t> counts);

}  // namespace brood::detail
