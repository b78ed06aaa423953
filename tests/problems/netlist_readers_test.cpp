#include "problems/src/boolean/export.hpp"
#include "problems/src/circuit/netlist_file.hpp"
#include "support/catch.hpp"
#include "support/circuits.hpp"

namespace brood::test {
namespace {

using namespace std::string_literals;
using Texts = std::vector<std::string>;

detail::NetlistFile netlist_in(const std::string& bytes) {
  return detail::parse_netlist(bytes, "t");
}

TEST_CASE("A half adder is the same in each form of AIGER and BLIF", "[problems]") {
  const std::string text = GENERATE(
      "aag 7 2 0 2 3\n2\n4\n6\n12\n6 13 15\n12 2 4\n14 3 5\ni0 a\ni1 b\no0 s\no1 c\nc\nnote\n",
      "\xEF\xBB\xBF\r\naag 9 2 0 2 3 0 0\r\n8\r\n\r\n2 \r\n6\r\n12\r\n6\t13 15\r\n12 2 8\r\n14 3 "
      "9\r\ni1 b\r\ni0 a\r\no0 s\r\no1 c",
      "aig 5 2 0 2 3\n10\n6\n\x02\x02\x03\x02\x01\x02i0 a\ni1 b\no0 s\no1 c\nc\xff\n",
      ".model m\n.inputs a b\n.outputs s c\n.names a b s\n10 1\n01 1\n.names a b c\n11 1\n.end\n",
      "A title\r\n.MODEL m\r\n.inputs a\r\n.inputs b # more\r\n.outputs s \\\r\n c\r\n.area "
      "3\r\n.names c o s\r\n01 1\r\n"
      ".names a b o\r\n10 1\r\n01 1\r\n11 1\r\n\r\n.names a b one c\r\n0-- 0\r\n-01\t0\r\n.names "
      "one\r\n1\r\n"
      ".exdc\r\n.names s\r\n");
  CAPTURE(text);
  const detail::NetlistFile file = netlist_in(text);
  CHECK(columns_of(file.circuit) == Texts{"0110", "0001"});
  CHECK(file.circuit.compacted(false).size() == 3);
  CHECK(file.ports.inputs.names == Texts{"a", "b"});
  CHECK(file.ports.outputs.names == Texts{"s", "c"});
}

TEST_CASE("A BLIF that may be cut short draws a note", "[problems]") {
  const std::string text = ".inputs a\n.outputs y\n.names a y\n0 1\n";
  CHECK(netlist_in(text).notes == Texts{"t has no .end, so it may be cut short"});
  CHECK(netlist_in(text + ".end\n").notes.empty());
}

TEST_CASE("Each function of two inputs in BLIF takes one gate at most", "[problems]") {
  for (unsigned truth = 0; truth < 16; ++truth) {
    std::string text = ".inputs a b\n.outputs y\n.names a b y\n";
    std::string column;
    for (unsigned c = 0; c < 4; ++c) {
      column += (truth >> c & 1U) != 0 ? '1' : '0';
      if (column.back() == '1') text += std::to_string(c % 2) + std::to_string(c / 2) + " 1\n";
    }
    const Netlist circuit = netlist_in(text).circuit;
    CHECK(columns_of(circuit) == Texts{column});
    CHECK(circuit.size() <= 1);
  }
}

TEST_CASE("A circuit that was exported is read as the same, with no more gates", "[problems]") {
  Rng rng(1);
  Netlist circuit = random_circuit(rng, 4, 5, 300, GENERATE(false, true));
  circuit.outputs.insert(circuit.outputs.end(),
                         {Netlist::kTrue, Netlist::kFalse, !Netlist::input(1)});
  const Texts inputs{"a", "b c", "a", "#"};
  const Texts outputs{"a", "y", "n0", "\\", "z", "one", "zero", "not"};
  const Netlist blif =
      netlist_in(detail::to_blif({"m", inputs, outputs, detail::list_gates(circuit)})).circuit;
  CHECK(columns_of(blif) == columns_of(circuit));
  CHECK(blif.size() <= circuit.size());
  const Netlist aiger = netlist_in(detail::to_aiger(circuit, inputs, outputs, "note")).circuit;
  CHECK(columns_of(aiger) == columns_of(circuit));
  CHECK(aiger.size() == circuit.compacted(false).size());
}

TEST_CASE("A bad netlist is refused with its line and its fault", "[problems]") {
  const std::string ports = ".inputs a b\n.outputs y\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "t:1: expected BLIF"},
      {"aag 1 1 0\n", "t:1: an AIGER file starts"},
      {"aag 2 1 1 1 0\n2\n4 2\n4\n", "t:1: the circuit has latches"},
      {"aag 1 1 0 1 0 1\n2\n2\n2\n", "t:1: the circuit has properties"},
      {"aag 0 0 0 1 0\n0\n", "t:1: a circuit needs 1 to 4096 inputs"},
      {"aig 2000001 1 0 1 2000000\n", "t:1: the circuit passes the limit of 1000000 gates"},
      {"aag 1 1 0 1 1\n", "t:1: M must be"},
      {"aag 2 1 0 1 1\n3\n", "t:2: an input or a gate needs an even literal"},
      {"aag 2 1 0 1 1\n2\n6\n", "t:3: the literal 6 is past"},
      {"aag 2 1 0 1 1\n2\n-4\n", "t:3: expected a whole number"},
      {"aag 2 1 0 1 1\n2\n4\n", "t:3: the file ends where an and gate"},
      {"aag 2 1 0 1 1\n2\n4\n4 2\n", "t:4: an and gate has 3 numbers"},
      {"aag 2 1 0 1 1\n2\n4\n2 2 2\n", "t:4: '2' is defined already, on line 2"},
      {"aag 3 1 0 1 1\n2\n4\n4 2 7\n", "t:4: '6' is used, but never defined"},
      {"aag 3 1 0 1 2\n2\n4\n4 2 6\n6 2 5\n", "t:5: '6' depends on itself"},
      {"aag 2 1 0 1 0\n2\n2\n4 2 2\n", "t:4: after the header's 0 gates"},
      {"aag 1 1 0 1 0\n2\n2\ni1 b\n", "t:4: there is no 'i1'"},
      {"aig 2 1 0 1 1\n4\n\x02", "t:3: the file ends in gate 1 of 1"},
      {"aig 2 1 0 1 1\n4\n\x05\x01", "t:3: gate 1 of 1 has an operand below 0"},
      {"aig 2 1 0 1 1\n4\n\0\x01"s, "t:3: '4' depends on itself"},
      {ports + ".latch a y 0\n", "t:3: the circuit has a latch"},
      {ports + ".subckt or a=a y=y\n", "t:3: .subckt is not read"},
      {ports, "t:2: 'y' is used, but never defined"},
      {ports + ".names a n y\n11 1\n.names y n\n1 1\n", "t:5: 'n' depends on itself"},
      {ports + ".names a b\n1 1\n", "t:3: 'b' is defined already, on line 1"},
      {ports + ".names a b y\n1 1\n", "t:4: a row needs"},
      {ports + ".names a b y\n1x 1\n", "t:4: a row needs"},
      {ports + ".names a b y\n11 1\n00 0\n", "t:5: the rows of a .names must all end"},
      {ports + "11 1\n", "t:3: expected a keyword"},
      {".i 2\n.o 1\n11 1\n", "t:1: this is a PLA"}};
  for (const auto& [text, fault] : faults) {
    CAPTURE(text);
    CHECK_REFUSED(fault, netlist_in(text));
  }
}

}  // namespace
}  // namespace brood::test
