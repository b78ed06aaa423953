#include "expand_cover.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "cases.hpp"

namespace brood::detail {
namespace {

/// The low five inputs select a bit within a word.
constexpr std::uint32_t kInputsInAWord = 5;

}  // namespace

void expand_cover(const Cover& table, std::span<const std::uint32_t> cubes, std::uint32_t first,
                  std::span<std::uint32_t> bits) {
  const auto last_word = static_cast<std::uint32_t>(bits.size() - 1);
  for (const std::uint32_t cube : cubes) {
    std::uint32_t inside = ~0U;
    // Bits of a word's number.
    std::uint32_t fixed = 0;
    std::uint32_t ones = 0;
    for (const Literal literal : table.cube(cube)) {
      if (literal.input < kInputsInAWord) {
        inside &= counting_bits(literal.input, 0) ^ (literal.value - 1U);
      } else {
        fixed |= 1U << (literal.input - kInputsInAWord);
        ones |= std::uint32_t{literal.value} << (literal.input - kInputsInAWord);
      }
    }
    if (((first / 32 ^ ones) & fixed & ~last_word) != 0) continue;
    const std::uint32_t free = last_word & ~fixed;
    for (std::uint32_t subset = free;; subset = (subset - 1) & free) {
      std::uint32_t& word = bits[(ones & last_word) | subset];
      word = table.exclusive ? word ^ inside : word | inside;
      if (subset == 0) break;
    }
  }
}

std::vector<std::uint32_t> expand_labels(const Cover& table, std::uint32_t first,
                                         const BooleanCases& shape) {
  const auto expanded = [&](const std::vector<std::uint32_t>& cubes) {
    std::vector<std::uint32_t> bits(shape.used_words());
    expand_cover(table, cubes, first, bits);
    return bits;
  };
  std::vector<std::uint32_t> labels(std::size_t{2} * shape.outputs * shape.row_words());
  const auto by_row = rows(std::span(labels), shape.row_words());
  for (std::uint32_t output = 0; output < shape.outputs; ++output) {
    const auto on = expanded(table.outputs[output].on);
    const auto off = expanded(table.outputs[output].off);
    const auto dont_care = expanded(table.outputs[output].dont_care);
    for (std::uint32_t word = 0; word < shape.used_words(); ++word) {
      const std::uint32_t known = table.lists_off ? on[word] | off[word] : ~0U;
      by_row[output][word] = table.inverted ? ~on[word] : on[word];
      by_row[shape.outputs + output][word] =
          known & ~dont_care[word] & bits_before(shape.count, word);
    }
  }
  return labels;
}

double expansion_work(const Cover& table, std::uint32_t count) {
  constexpr double kWordsPerTest = 16;
  const double words = ceil_div(count, 32U);
  double work = 0;
  for (const Cover::Output& output : table.outputs) {
    work += words;
    for (const auto* cover : {&output.on, &output.off, &output.dont_care}) {
      for (const std::uint32_t cube : *cover) {
        const auto halvings = std::ranges::count_if(
            table.cube(cube), [](Literal literal) { return literal.input >= kInputsInAWord; });
        work += 2 + std::ldexp(words, -static_cast<int>(halvings)) / kWordsPerTest;
      }
    }
  }
  return work;
}

}  // namespace brood::detail
