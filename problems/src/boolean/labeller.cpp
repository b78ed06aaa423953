#include "labeller.hpp"

#include <algorithm>
#include <numeric>

#include <brood/launch.hpp>

namespace brood::detail {
namespace labelling {

enum Cover : std::uint8_t { kOn, kOff, kDontCare, kCovers };

/// Tests 32 cases against each cube of a cover.
struct CubeTest {
  static constexpr std::size_t kAtOnce = 6;
  DeviceLists<Literal>::View cubes;
  DeviceLists<std::uint32_t>::View covers;
  bool exclusive;

  BROOD_HD std::uint32_t operator()(const BooleanCases& table, std::uint32_t word,
                                    std::size_t cover) const {
    std::uint32_t covered = 0;
    for (const std::uint32_t cube : covers[cover]) {
      std::uint32_t inside = ~0U;
      const auto literals = cubes[cube];
      // Between checks for an early end, the loads do not wait for each other.
      for (std::size_t first = 0; first < literals.size() && inside != 0; first += kAtOnce) {
        for (std::size_t k = 0; k < kAtOnce; ++k) {
          const Literal literal = literals[std::min(first + k, literals.size() - 1)];
          inside &= table.input(literal.input)[word] ^ (literal.value - 1U);
        }
      }
      covered = exclusive ? covered ^ inside : covered | inside;
    }
    return covered;
  }
};

/// Looks each of 32 cases up in an expanded cover.
struct Lookup {
  Rows<const std::uint32_t> covers;

  BROOD_HD std::uint32_t operator()(const BooleanCases& table, std::uint32_t word,
                                    std::size_t cover) const {
    std::uint32_t covered = 0;
    for (std::uint32_t bit = 0; bit < 32; ++bit) {
      std::uint32_t number = 0;
      for (std::uint32_t input = 0; input < table.inputs; ++input) {
        number |= (table.input(input)[word] >> bit & 1U) << input;
      }
      covered |= (covers[cover][number / 32] >> number % 32 & 1U) << bit;
    }
    return covered;
  }
};

template <class Covered>
void label(Context& context, const BooleanCases& cases, bool lists_off, Covered covered) {
  const std::uint32_t words = cases.used_words();
  for_each(context, cases.tables * cases.outputs * words, [=] BROOD_HD(std::size_t item) {
    const auto word = static_cast<std::uint32_t>(item % words);
    const auto output = static_cast<std::uint32_t>(item / words % cases.outputs);
    const BooleanCases table = cases.table(item / words / cases.outputs);
    const std::size_t first = std::size_t{output} * kCovers;
    const std::uint32_t on = covered(table, word, first + kOn);
    const std::uint32_t known = lists_off ? on | covered(table, word, first + kOff) : ~0U;
    table.target(output)[word] = on;
    table.care(output)[word] =
        known & ~covered(table, word, first + kDontCare) & bits_before(cases.count, word);
  });
}

void expand(std::span<const Literal> cube, std::span<std::uint32_t> bits) {
  std::uint32_t inside = ~0U;
  std::uint32_t fixed_word = 0;
  auto free = static_cast<std::uint32_t>(bits.size() - 1);
  for (const Literal literal : cube) {
    if (literal.input < 5) {
      inside &= counting_bits(literal.input, 0) ^ (literal.value - 1U);
    } else {
      free &= ~(1U << (literal.input - 5U));
      fixed_word |= std::uint32_t{literal.value} << (literal.input - 5U);
    }
  }
  for (std::uint32_t subset = free;; subset = (subset - 1) & free) {
    bits[fixed_word | subset] |= inside;
    if (subset == 0) return;
  }
}

/// Whether looking cases up is quicker than testing them against the cubes, and takes little room.
bool worth_expanding(const TruthTable& table,
                     const std::vector<std::vector<std::uint32_t>>& covers) {
  constexpr std::uint32_t kNarrow = 20;
  constexpr std::size_t kCubesPerLookup = 100;
  std::size_t cubes = 0;
  for (const auto& cover : covers) cubes += cover.size();
  return table.input_count() <= kNarrow && !table.exclusive &&
         cubes > kCubesPerLookup * covers.size();
}

}  // namespace labelling

Labeller::Labeller(Context& context, const TruthTable& table)
    : context_(&context), lists_off_(table.lists_off), exclusive_(table.exclusive) {
  std::vector<std::vector<std::uint32_t>> covers;
  for (const TruthTable::Output& output : table.outputs) {
    covers.insert(covers.end(), {output.on, output.off, output.dont_care});
  }
  if (!labelling::worth_expanding(table, covers)) {
    cubes_ = DeviceLists<Literal>(context, table.literals, table.cube_starts);
    covers_ = DeviceLists<std::uint32_t>(context, covers);
    return;
  }
  const std::size_t words = ceil_div(1U << table.input_count(), 32U);
  std::vector<std::uint32_t> bits(covers.size() * words);
  for (std::size_t i = 0; i < covers.size(); ++i) {
    for (const std::uint32_t cube : covers[i]) {
      labelling::expand(table.cube(cube), rows(std::span(bits), words)[i]);
    }
  }
  expanded_ = Buffer<std::uint32_t>(context, bits);
}

void Labeller::label(const BooleanCases& cases) const {
  using namespace labelling;
  if (expanded_.size() == 0) {
    labelling::label(*context_, cases, lists_off_,
                     CubeTest{cubes_.view(), covers_.view(), exclusive_});
  } else {
    const std::size_t words = expanded_.size() / kCovers / cases.outputs;
    labelling::label(*context_, cases, lists_off_, Lookup{rows(expanded_.span(), words)});
  }
}

}  // namespace brood::detail
