#include "labeller.hpp"

#include <algorithm>
#include <numeric>

#include <brood/launch.hpp>

#include "expand_cover.hpp"

namespace brood::detail {
namespace labelling {

enum Cover : std::uint8_t { kOn, kOff, kDontCare, kCovers };

/// Every `step`th term from `first` on.
struct Part {
  std::uint32_t first;
  std::uint32_t step;
};

/// Tests 32 cases against each cube of a cover.
struct CubeTest {
  static constexpr std::size_t kAtOnce = 6;
  DeviceLists<Literal>::View cubes;
  DeviceLists<std::uint32_t>::View covers;
  bool exclusive;

  [[nodiscard]] BROOD_HD std::uint32_t join(std::uint32_t a, std::uint32_t b) const {
    return exclusive ? a ^ b : a | b;
  }
  BROOD_HD std::uint32_t operator()(const BooleanCases& table, std::uint32_t word,
                                    std::size_t cover, Part part) const {
    std::uint32_t covered = 0;
    for (std::size_t i = part.first; i < covers[cover].size(); i += part.step) {
      std::uint32_t inside = ~0U;
      const auto literals = cubes[covers[cover][i]];
      // Between checks for an early end, the loads do not wait for each other.
      for (std::size_t first = 0; first < literals.size() && inside != 0; first += kAtOnce) {
        for (std::size_t k = 0; k < kAtOnce; ++k) {
          const Literal literal = literals[std::min(first + k, literals.size() - 1)];
          inside &= table.input(literal.input)[word] ^ (literal.value - 1U);
        }
      }
      covered = join(covered, inside);
    }
    return covered;
  }
};

/// Looks each of 32 cases up in an expanded cover.
struct Lookup {
  Rows<const std::uint32_t> covers;

  [[nodiscard]] BROOD_HD static std::uint32_t join(std::uint32_t a, std::uint32_t b) {
    return a | b;
  }
  BROOD_HD std::uint32_t operator()(const BooleanCases& table, std::uint32_t word,
                                    std::size_t cover, Part part) const {
    std::uint32_t covered = 0;
    for (std::uint32_t bit = part.first; bit < 32; bit += part.step) {
      std::uint32_t number = 0;
      for (std::uint32_t input = 0; input < table.inputs; ++input) {
        number |= (table.input(input)[word] >> bit & 1U) << input;
      }
      covered |= (covers[cover][number / 32] >> number % 32 & 1U) << bit;
    }
    return covered;
  }
};

/// Labels one word of one output.
template <class Covered>
struct Label {
  BooleanCases cases;
  bool lists_off;
  bool inverted;
  Covered covered;

  BROOD_HD void operator()(std::size_t item) const {
    label(item, {0, 1}, [](std::uint32_t whole) { return whole; });
  }
  BROOD_HD void operator()(Team team, std::size_t item) const {
    label(item, {team.rank(), team.size()}, [&](std::uint32_t own) {
      const auto join = [this](std::uint32_t a, std::uint32_t b) { return covered.join(a, b); };
      return team.from(team.size() - 1, team.scan(own, join));
    });
  }

  template <class Gather>
  BROOD_HD void label(std::size_t item, Part part, Gather gather) const {
    const std::uint32_t words = cases.used_words();
    const auto word = static_cast<std::uint32_t>(item % words);
    const auto output = static_cast<std::uint32_t>(item / words % cases.outputs);
    const BooleanCases table = cases.table(item / words / cases.outputs);
    const auto in = [&](Cover cover) {
      return gather(covered(table, word, std::size_t{output} * kCovers + cover, part));
    };
    const std::uint32_t on = in(kOn);
    const std::uint32_t known = (lists_off ? on | in(kOff) : ~0U) & ~in(kDontCare);
    if (part.first > 0) return;
    table.target(output)[word] = inverted ? ~on : on;
    table.care(output)[word] = known & bits_before(cases.count, word);
  }
};

template <class Covered>
void label(Context& context, const BooleanCases& cases, bool lists_off, bool inverted,
           Covered covered) {
  // With a thread each, so few would leave a GPU waiting for one cube after another.
  constexpr std::size_t kFewItems = 8192;
  const Label<Covered> body{cases, lists_off, inverted, covered};
  const std::size_t items = cases.tables * cases.outputs * cases.used_words();
  if (items <= kFewItems) return for_each_team(context, items, body);
  for_each(context, items, body);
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
