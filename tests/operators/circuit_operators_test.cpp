#include <brood/circuits.hpp>
#include <brood/registry.hpp>

#include "support/catch.hpp"
#include "support/circuits.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

/// A circuit, and the space in which it is right.
struct Subject {
  /// Each output matters on a `share` of the cases. With none, the space has no cases.
  Subject(Netlist own, bool xors, double share) : circuit(std::move(own)) {
    space = {circuit.inputs(), static_cast<std::uint32_t>(circuit.outputs.size()),
             circuit.size() * 2, xors};
    if (share == 0) return;
    const std::uint32_t cases = std::max(1U << space.inputs, 32U);
    Rng rng(2);
    words.resize((space.inputs + space.outputs) * cases / 32);
    for (std::uint32_t bit = 0; bit < 32 * words.size(); ++bit) {
      const bool value =
          bit / cases < space.inputs ? (bit % cases >> bit / cases & 1U) != 0 : rng.chance(share);
      words[bit / 32] |= (value ? 1U : 0U) << bit % 32;
    }
    space.cases = rows(std::span(words), cases / 32);
  }

  [[nodiscard]] Population population(Context& context,
                                      const std::vector<Netlist>& circuits) const {
    Population made(context, {.space = space}, circuits.size());
    for (std::size_t i = 0; i < circuits.size(); ++i)
      copy(context, made.genomes<Circuits::Gene>()[i], space.encode(circuits[i]));
    return made;
  }

  /// Checks that each is a right circuit of the space.
  [[nodiscard]] std::vector<Netlist> checked(const Population& population) const {
    const std::vector<std::string> wanted = columns_of(circuit);
    std::vector<Netlist> circuits;
    for (std::size_t i = 0; i < population.size(); ++i) {
      const auto genome = download(population.context(), population.genomes<Circuits::Gene>()[i]);
      REQUIRE_NOTHROW(space.check(genome));
      const std::vector<std::string> found =
          columns_of(circuits.emplace_back(space.decode(genome)));
      std::size_t wrong = 0;
      for (std::uint32_t k = 0; k < space.outputs; ++k) {
        for (std::size_t c = 0; c < found[k].size(); ++c) {
          const bool matters =
              words.empty() || (space.cases[space.inputs + k][c / 32] >> c % 32 & 1U) != 0;
          wrong += matters && found[k][c] != wanted[k][c] ? 1 : 0;
        }
      }
      CHECK(wrong == 0);
    }
    return circuits;
  }

  /// Three copies, of which the middle one is left alone.
  [[nodiscard]] Population mutated(Context& context, const Settings& settings,
                                   std::uint64_t times) const {
    Assembly assembly(context, builtin_operators(), settings);
    std::string name;
    auto& mutation = assembly.make<Mutation>(name, space);
    mutation.setup(space);
    Population copies = population(context, {circuit, circuit, circuit});
    const Buffer<std::uint8_t> chosen(context, std::vector<std::uint8_t>{1, 0, 1});
    for (std::uint64_t i = 0; i < times; ++i) mutation.mutate(copies, 0, chosen.span(), Streams(i));
    CHECK(mutation.counters().work.at("moves") > 0);
    context.synchronize();
    return copies;
  }

  Netlist circuit;
  Circuits space;
  std::vector<std::uint32_t> words;
};

TEST_CASE("Resubstitution keeps what matters of a function, and is the same on every device",
          "[operators][device]") {
  struct Shape {
    std::uint32_t inputs;
    std::uint32_t outputs;
    std::uint32_t gates;
  };
  // Rows of part of a chunk and of several runs; circuits past a warp, past shared memory, and past
  // a walk.
  const auto [inputs, outputs, gates] =
      GENERATE(Shape{3, 1, 12}, Shape{7, 40, 150}, Shape{10, 2, 70}, Shape{14, 3, 120},
               Shape{9, 5, 13'000}, Shape{8, 5, 17'000});
  const bool xors = GENERATE(false, true);
  const double share = GENERATE(0.0, 0.05, 1.0);
  if (gates > 1000 && (share != 1 || xors)) return;
  CAPTURE(inputs, gates, xors, share);
  Rng rng(inputs);
  Subject subject(random_circuit(rng, inputs, outputs, gates, xors), xors, share);
  const bool timed = xors == (share == 1);
  if (timed) subject.space.depth_limit = subject.circuit.depth();
  const Settings settings{{"sweeps", "2"}, {"window-inputs", "6"}};

  const Population found = subject.mutated(device(), settings, 2);
  for (const Netlist& circuit : subject.checked(found))
    CHECK(circuit.depth() <= subject.space.depth_limit.value_or(~0U));
  const auto genomes = download(device(), found.genomes<Circuits::Gene>().flat());
  const auto by_row = rows(std::span(genomes), subject.space.genes());
  CHECK(!std::ranges::equal(by_row[0], by_row[1]));
  CHECK(std::ranges::equal(by_row[1], subject.space.encode(subject.circuit)));
  const SimdLimit limit("baseline");
  CHECK(subject.mutated(cpu(), settings, 2).digest() == found.digest());
}

TEST_CASE("Resubstitution finds an adder's usual gates, whole or by windows",
          "[operators][device]") {
  const bool xors = GENERATE(false, true);
  const double share = GENERATE(0.0, 1.0);
  const Subject subject(clumsy_adder(4), xors, share);
  const std::vector<Netlist> found =
      subject.checked(subject.mutated(device(), {{"heat", "0.4"}, {"window-inputs", "6"}}, 20));
  // A full adder takes 7 and gates, or 5 with xor; a half adder 3, or 2.
  CHECK(std::min(found[0].size(), found[2].size()) <= (xors ? 17U : 24U));
}

TEST_CASE("Resubstitution makes a circuit shallower until it meets its limit",
          "[operators][device]") {
  Netlist chain(8);
  chain.outputs = {Netlist::kTrue};
  for (std::uint32_t i = 0; i < 8; ++i)
    chain.outputs[0] = chain.both(chain.outputs[0], Netlist::input(i));
  Subject subject(chain, false, GENERATE(0.0, 1.0));
  subject.space.depth_limit = 3;
  CHECK(subject.checked(subject.mutated(device(), {}, 10))[0].depth() == 3);
}

TEST_CASE("Merging takes the better part of each parent", "[operators][device]") {
  const Netlist clumsy = clumsy_adder(2);
  const Subject half(clumsy, false, 1);
  const Netlist neat = half.checked(half.mutated(cpu(), {{"heat", "0.3"}}, 3))[0];
  // Two adders side by side, of which each parent has another one neat.
  const auto pair_of = [](const Netlist& left, const Netlist& right) {
    Netlist both(8, false);
    both.outputs = both.add(left);
    const std::array operands{Netlist::input(4), Netlist::input(5), Netlist::input(6),
                              Netlist::input(7)};
    std::ranges::copy(both.add(right, operands), std::back_inserter(both.outputs));
    return both;
  };
  const double share = GENERATE(0.0, 0.5, 1.0);
  const Subject subject(pair_of(neat, clumsy), false, share);
  const Population parents = subject.population(device(), {subject.circuit, pair_of(clumsy, neat)});
  constexpr std::size_t kChildren = 32;
  Population children(device(), parents.layout(), kChildren);
  std::vector<std::uint8_t> flags(kChildren, 1);
  flags[0] = 0;
  const Buffer<std::uint8_t> crossed(device(), flags);
  const Buffer<std::uint32_t> mothers(device(), kChildren);
  const Buffer<std::uint32_t> fathers(device(), std::vector<std::uint32_t>(kChildren, 1));
  Assembly assembly(device(), builtin_operators(), {});
  std::string name;
  auto& merge = assembly.make<Crossover>(name, subject.space);
  merge.setup(subject.space);
  merge.cross(children, 0, {&parents, mothers.span(), fathers.span(), crossed.span()}, Streams(1));

  const std::vector<Netlist> found = subject.checked(children);
  CHECK(found[0].size() == subject.circuit.size());
  CHECK(std::ranges::min_element(found, {}, &Netlist::size)->size() <=
        2 * neat.size() + (share > 0 ? 0 : 8));
}

}  // namespace
}  // namespace brood::test
