#include <brood/circuits.hpp>

#include "support/catch.hpp"
#include "support/circuits.hpp"

namespace brood::test {
namespace {

TEST_CASE("A netlist has no gate twice, and none that is trivial", "[framework]") {
  const bool xors = GENERATE(false, true);
  Netlist circuit(2, xors);
  const Signal a = Netlist::input(0);
  const Signal b = Netlist::input(1);
  CHECK(circuit.both(a, !a) == Netlist::kFalse);
  CHECK(circuit.both(a, Netlist::kTrue) == a);
  CHECK(circuit.differ(a, !a) == Netlist::kTrue);
  CHECK(circuit.wires() == 3);
  circuit.outputs = {circuit.differ(a, !b), circuit.both(b, a), circuit.both(a, b)};
  circuit.both(a, !b);
  CHECK(columns_of(circuit) == std::vector<std::string>{"1001", "0001", "0001"});
  CHECK(circuit.size() == (xors ? 2 : 3));
  CHECK(circuit.depth() == (xors ? 1 : 2));
  CHECK(circuit.compacted(false).wires() == 6);
  CHECK_REFUSED("does not have", circuit.both(a, Signal::of(99)));
}

TEST_CASE("A circuit is the same after encoding and decoding", "[framework]") {
  Rng rng(1);
  const Circuits space{5, 3, 200, GENERATE(false, true)};
  const Netlist circuit = random_circuit(rng, 5, 3, 40, true);
  const std::vector<Circuits::Gene> genome = space.encode(circuit);
  CHECK_NOTHROW(space.check(genome));
  CHECK(columns_of(space.decode(genome)) == columns_of(circuit));
  CHECK(space.encode(space.decode(genome)) == genome);
  CHECK_REFUSED("allows 3", Circuits{5, 3, 3}.encode(circuit));
  CHECK_REFUSED("inputs or outputs", Circuits{5, 2}.encode(circuit));
}

TEST_CASE("A genome that is no circuit of its space is refused", "[framework]") {
  const Circuits space{2, 1, 2};
  const auto check = [&](const std::vector<Circuits::Gene>& genome) { space.check(genome); };
  CHECK_NOTHROW(check({1, 7, 2, 5, 0, 0}));
  CHECK_REFUSED("wrong size", check({1, 7, 2, 5}));
  CHECK_REFUSED("more gates", check({3, 7, 2, 5, 2, 4}));
  CHECK_REFUSED("after its operands", check({1, 7, 2, 6, 0, 0}));
  CHECK_REFUSED("xor", check({1, 7, 2U | 1U << 31U, 5, 0, 0}));
  CHECK_REFUSED("an output", check({1, 8, 2, 5, 0, 0}));
  CHECK_REFUSED("zeros", check({1, 7, 2, 5, 2, 0}));
  CHECK_REFUSED("4,096 inputs", Circuits{0, 1}.check());
}

}  // namespace
}  // namespace brood::test
