// The right circuits that a search starts from, and the proofs that they stay right.
#include <fmt/format.h>

#include "problems/src/boolean/to_netlist.hpp"
#include "problems/src/circuit/equivalence.hpp"
#include "problems/src/circuit/expansions.hpp"
#include "problems/src/circuit/starts.hpp"
#include "support/catch.hpp"
#include "support/circuits.hpp"

namespace brood::test {
namespace {

detail::Cover random_cover(Rng& rng, std::uint32_t inputs, const std::string& type) {
  std::string text = fmt::format(".i {}\n.o 3\n.type {}\n", inputs, type);
  // Rows that list both sides differ in their first inputs, so that none conflict.
  const std::uint32_t fixed =
      type.starts_with("f") && type.ends_with("r") ? std::min(inputs, 4U) : 0;
  for (std::uint32_t row = 0; row < (fixed > 0 ? 1U << fixed : 12); ++row) {
    for (std::uint32_t i = 0; i < inputs; ++i)
      text += "01---"[i < fixed ? row >> i & 1U : rng.below(5)];
    text += ' ';
    for (int output = 0; output < 3; ++output) text += "01-"[rng.below(3)];
    text += '\n';
  }
  return detail::parse_pla(text, "t.pla");
}

bool meets(const Netlist& circuit, const detail::Cover& table) {
  Netlist miter(circuit.inputs());
  const std::vector<Signal> outputs = miter.add(circuit);
  Signal wrong = Netlist::kFalse;
  for (std::uint32_t i = 0; i < outputs.size(); ++i) {
    const auto [target, care] = detail::add_output(miter, table, i);
    wrong = miter.either(wrong, miter.both(care, miter.differ(outputs[i], target)));
  }
  return !detail::satisfy(miter, wrong, {}).example;
}

std::vector<Netlist> starts_for(const detail::Cover& table, bool xors = false,
                                bool shallow = false) {
  return detail::make_starts({detail::Ports::of(table), table, {}, {}}, xors, shallow, 1'000'000);
}

TEST_CASE("Every start is right, for each type of table", "[problems]") {
  const std::uint32_t inputs = GENERATE(1, 5, 8, 30);
  const std::string type = GENERATE("f", "fd", "fr", "fdr", "r", "dr");
  CAPTURE(inputs, type);
  Rng rng(inputs + type.size());
  const detail::Cover table = random_cover(rng, inputs, type);
  const std::vector<Netlist> starts = starts_for(table, type.size() == 2, true);
  CHECK(starts.size() >= 2);
  CHECK(std::ranges::is_sorted(starts, {}, &Netlist::size));
  for (const Netlist& start : starts) CHECK(meets(start, table));
}

TEST_CASE("A wide table whose first circuit would be too large is refused", "[problems]") {
  detail::Cover table(1000, 1);
  std::vector<detail::Literal> cube(1000);
  for (std::size_t input = 0; input < cube.size(); ++input) cube[input] = {input, true};
  table.outputs[0].on.assign(1001, table.add_cube(cube));
  CHECK_REFUSED("would pass the limit of 1000000 gates", starts_for(table));
}

TEST_CASE("An expansion is right in any order, with any kinds of split", "[problems]") {
  Rng rng(4);
  for (int trial = 0; trial < 40; ++trial) {
    const std::uint32_t inputs = 2 + rng.below(8);
    const detail::Cover table = random_cover(rng, inputs, "fd");
    std::vector<detail::Split> splits;
    for (std::uint32_t input = 0; input < inputs; ++input) {
      splits.push_back({input, static_cast<detail::Split::Kind>(rng.below(3))});
      std::swap(splits.back(), splits[rng.below(input + 1)]);
    }
    const auto made =
        detail::expand(detail::tabulate(table), splits, trial % 2 == 0, 10'000).circuit;
    CHECK((made && meets(*made, table)));
  }
}

TEST_CASE("A start uses its table's don't-cares, however wide", "[problems]") {
  const std::size_t inputs = GENERATE(6, 40);
  const std::string zeros(inputs - 2, '0');
  const std::string ones(inputs - 2, '1');
  const std::string any(inputs - 3, '-');
  const std::string rows = GENERATE_COPY(
      fmt::format(".type fr\n11{0} 1\n11{1} 1\n01{0} 0\n10{1} 0\n10{0} 0\n01{1} 0\n", zeros, ones),
      fmt::format("110{0} 1\n111{0} -\n", any));
  CHECK(starts_for(detail::parse_pla(fmt::format(".i {}\n.o 1\n{}", inputs, rows), "t.pla"))
            .front()
            .size() == 1);
}

TEST_CASE("The search for an order finds one in which an adder is small", "[problems]") {
  Netlist apart(10);
  std::vector<Signal> operands(10);
  for (std::uint32_t i = 0; i < 10; ++i) operands[i] = Netlist::input(i / 2 + i % 2 * 5);
  apart.outputs = {apart.add(clumsy_adder(5), operands).back()};
  const std::vector<detail::OnOff> carry = detail::tabulate(apart);
  const std::vector<detail::Split> own_order{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}, {8}, {9}};
  CHECK(!detail::expand(carry, own_order, false, 50).circuit);
  CHECK(detail::good_expansions(carry, false).front().size() <= 5 * 5);
}

TEST_CASE("Sweeping proves circuits equivalent, but none that differ on one case", "[problems]") {
  const Netlist clumsy = clumsy_adder(40);
  Netlist neat(80);
  Signal carry = Netlist::kFalse;
  Signal rare = Netlist::kTrue;
  for (std::uint32_t i = 0; i < 80; i += 2) {
    const Signal half = neat.differ(Netlist::input(i), Netlist::input(i + 1));
    neat.outputs.push_back(neat.differ(half, carry));
    const Signal passed = neat.both(half, carry);
    carry = neat.either(passed, neat.both(Netlist::input(i), Netlist::input(i + 1)));
    rare = neat.both(rare, neat.both(Netlist::input(i), !Netlist::input(i + 1)));
  }
  neat.outputs.push_back(carry);
  CHECK(detail::proved_equivalent(clumsy, neat, {}));
  CHECK_THROWS_AS(detail::proved_equivalent(clumsy, neat, {.stop = [] { return true; }}),
                  Interrupted);
  neat.outputs[3] = neat.differ(neat.outputs[3], rare);
  CHECK(!detail::proved_equivalent(clumsy, neat, {}));
  neat.outputs[3] = !neat.differ(neat.outputs[3], rare);
  CHECK(!detail::proved_equivalent(clumsy, neat, {}));
}

}  // namespace
}  // namespace brood::test
