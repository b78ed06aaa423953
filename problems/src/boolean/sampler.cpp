#include "sampler.hpp"

#include <algorithm>

#include <brood/launch.hpp>

#include "rare_sides.hpp"

namespace brood::detail {
namespace sampling {

/// Moves each case in the second half of every table into a cube, or one input away from it.
void steer(Context& context, const BooleanCases& cases, Streams streams, std::size_t first_table,
           DeviceLists<Literal>::View cubes, DeviceLists<std::uint32_t>::View sides,
           bool neighbours) {
  const std::uint32_t words = cases.used_words();
  for_each(context, cases.tables * words, [=] BROOD_HD(std::size_t item) {
    const BooleanCases table = cases.table(item / words);
    const auto word = static_cast<std::uint32_t>(item % words);
    Rng rng = streams[first_table + item / words].part(0).part(word);
    for (std::uint32_t index = std::max(word * 32, cases.count / 2); index < word * 32 + 32;
         ++index) {
      const auto side = sides[rng.below(sides.size())];
      const auto cube = cubes[side[rng.below(static_cast<std::uint32_t>(side.size()))]];
      const std::size_t flipped = rng.below(2 * static_cast<std::uint32_t>(cube.size()) + 1);
      for (std::size_t k = 0; k < cube.size(); ++k) {
        const bool value = (cube[k].value != 0) != (neighbours && k == flipped);
        set_bit(table.input(cube[k].input), index, value);
      }
    }
  });
}

}  // namespace sampling

void draw_uniform(Context& context, const BooleanCases& cases, Streams streams,
                  std::size_t first_table) {
  struct alignas(16) Quad {
    std::array<std::uint32_t, 4> words;
  };
  const std::uint32_t row_quads = ceil_div(cases.used_words(), 4U);
  const std::uint32_t quads = cases.inputs * row_quads;
  for_each(context, cases.tables * quads, [=] BROOD_HD(std::size_t item) {
    const auto quad = static_cast<std::uint32_t>(item % quads);
    Rng rng = streams[first_table + item / quads].part(1 + quad);
    std::uint32_t* row = cases.table(item / quads).input(quad / row_quads).data();
    reinterpret_cast<Quad*>(row)[quad % row_quads] = {rng.bits(), rng.bits(), rng.bits(),
                                                      rng.bits()};
  });
}

Counterexamples::Counterexamples(Context& context, std::uint32_t inputs, std::uint32_t capacity)
    : context_(&context),
      capacity_(capacity),
      bits_(context, std::size_t{inputs} * ceil_div(capacity, 32U)) {}

void Counterexamples::add(const Case& refuting) {
  std::vector<std::uint32_t> bits = bits_.download();
  const auto by_input = rows(std::span(bits), ceil_div(capacity_, 32U));
  for (std::size_t input = 0; input < refuting.size(); ++input) {
    set_bit(by_input[input], added_ % capacity_, refuting[input]);
  }
  bits_.upload(bits);
  ++added_;
}

void Counterexamples::insert(const BooleanCases& cases) const {
  const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(added_, capacity_));
  if (count == 0) return;
  const auto bits = rows(bits_.span(), ceil_div(capacity_, 32U));
  for_each(*context_, cases.tables * cases.inputs, [=] BROOD_HD(std::size_t item) {
    const auto input = static_cast<std::uint32_t>(item % cases.inputs);
    const auto row = cases.table(item / cases.inputs).input(input);
    for (std::uint32_t word = 0; word < ceil_div(count, 32U); ++word) {
      row[word] ^= (row[word] ^ bits[input][word]) & bits_before(count, word);
    }
  });
}

void Counterexamples::save(Archive& archive) const {
  archive.put("counterexamples.added", added_);
  archive.put("counterexamples.bits", *context_, bits_.span());
}

void Counterexamples::load(const Archive& archive) {
  added_ = archive.get<std::uint64_t>("counterexamples.added");
  archive.get("counterexamples.bits", *context_, bits_.span());
}

Sampler::Sampler(Context& context, const Cover& table)
    : context_(&context), labeller_(context, table), neighbours_matter_(!table.lists_off) {
  constexpr std::uint32_t kProbeCases = 4096;
  const CaseTables probe(context, table.input_count(), table.output_count(), kProbeCases);
  draw_uniform(context, probe.view(), Step{}.streams("probe"));
  labeller_.label(probe.view());
  BooleanCases on_host = probe.view();
  std::vector<std::uint32_t> words = download(context, std::span(on_host.data, on_host.words()));
  on_host.data = words.data();

  Cover extended = table;
  const auto sides = find_rare_sides(extended, on_host);
  if (sides.empty()) return;
  cubes_ = DeviceLists<Literal>(context, extended.literals, extended.cube_starts);
  rare_sides_ = DeviceLists<std::uint32_t>(context, sides);
}

void Sampler::draw(const BooleanCases& cases, Streams streams, std::size_t first_table,
                   const Counterexamples* counterexamples, HardCases* hard) const {
  draw_uniform(*context_, cases, streams, first_table);
  if (!rare_sides_.view().items.empty()) {
    sampling::steer(*context_, cases, streams, first_table, cubes_.view(), rare_sides_.view(),
                    neighbours_matter_);
  }
  // Only a sample that is alone has hard cases, so stream 1 is free.
  if (hard != nullptr && hard->enabled()) hard->insert(cases, streams[1]);
  if (counterexamples != nullptr) counterexamples->insert(cases);
  labeller_.label(cases);
}

}  // namespace brood::detail
