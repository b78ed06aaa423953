#include "labeller.hpp"

#include <algorithm>
#include <numeric>

#include <brood/launch.hpp>

#include "expand_cover.hpp"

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
void label(Context& context, const BooleanCases& cases, bool lists_off, bool inverted,
           Covered covered) {
  const std::uint32_t words = cases.used_words();
  for_each(context, cases.tables * cases.outputs * words, [=] BROOD_HD(std::size_t item) {
    const auto word = static_cast<std::uint32_t>(item % words);
    const auto output = static_cast<std::uint32_t>(item / words % cases.outputs);
    const BooleanCases table = cases.table(item / words / cases.outputs);
    const std::size_t first = std::size_t{output} * kCovers;
    const std::uint32_t on = covered(table, word, first + kOn);
    const std::uint32_t known = lists_off ? on | covered(table, word, first + kOff) : ~0U;
    table.target(output)[word] = inverted ? ~on : on;
    table.care(output)[word] =
        known & ~covered(table, word, first + kDontCare) & bits_before(cases.count, word);
  });
}

/// What a lookup costs, in tests of a cube.
constexpr std::size_t kCubesPerLookup = 100;

}  // namespace labelling

Labeller::Labeller(Context& context, const Cover& table)
    : context_(&context),
      lists_off_(table.lists_off),
      exclusive_(table.exclusive),
      inverted_(table.inverted) {
  std::vector<std::vector<std::uint32_t>> covers;
  for (const Cover::Output& output : table.outputs) {
    covers.insert(covers.end(), {output.on, output.off, output.dont_care});
  }
  for (const auto& cover : covers) cube_tests_ += cover.size();
  // Tables of up to this many inputs are small enough to expand into a bit for each case.
  constexpr std::uint32_t kNarrow = 20;
  const std::size_t lookups = labelling::kCubesPerLookup * covers.size();
  if (table.input_count() > kNarrow || table.exclusive || cube_tests_ <= lookups) {
    cubes_ = DeviceLists<Literal>(context, table.literals, table.cube_starts);
    covers_ = DeviceLists<std::uint32_t>(context, covers);
    return;
  }
  cube_tests_ = lookups;
  const std::size_t words = ceil_div(1U << table.input_count(), 32U);
  std::vector<std::uint32_t> bits(covers.size() * words);
  for (std::size_t i = 0; i < covers.size(); ++i)
    expand_cover(table, covers[i], 0, rows(std::span(bits), words)[i]);
  expanded_ = Buffer<std::uint32_t>(context, bits);
}

void Labeller::label(const BooleanCases& cases) const {
  using namespace labelling;
  if (expanded_.size() == 0) {
    labelling::label(*context_, cases, lists_off_, inverted_,
                     CubeTest{cubes_.view(), covers_.view(), exclusive_});
  } else {
    const std::size_t words = expanded_.size() / kCovers / cases.outputs;
    labelling::label(*context_, cases, lists_off_, inverted_,
                     Lookup{rows(expanded_.span(), words)});
  }
}

}  // namespace brood::detail
