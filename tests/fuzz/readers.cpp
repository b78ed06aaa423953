#include "fuzz/readers.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <fstream>
#include <numeric>
#include <stdexcept>

#include <brood/archive.hpp>
#include <brood/evaluators/boolean_text.hpp>
#include <brood/evaluators/neural.hpp>
#include <brood/evaluators/real_text.hpp>
#include <brood/space.hpp>

#include "problems/src/boolean/export.hpp"
#include "problems/src/boolean/truth_table.hpp"
#include "problems/src/circuit/netlist_file.hpp"
#include "problems/src/external/space_file.hpp"
#include "problems/src/monte_carlo/grid_map.hpp"
#include "problems/src/tables/table_file.hpp"
#include "problems/src/vectors/tsplib.hpp"

namespace brood::test {
namespace {

using namespace std::string_literals;

void require(bool condition, const char* fault) {
  if (!condition) throw std::logic_error(fault);
}

void read_table(std::string_view text) {
  static const std::string file = file_in_memory("");
  std::ofstream(file, std::ios::binary) << text;
  const detail::TableFile table(file);
  require(table.labels(table.names().size() - 1, false).indices.size() == table.rows(),
          "lost a label");
  std::vector<std::size_t> columns(table.names().size() - 1);
  std::iota(columns.begin(), columns.end(), 0);
  require(table.numbers(columns).size() == columns.size() * table.rows(), "lost a number");
}

/// What was read can be written, and read again as the same.
template <class Parse, class Format>
auto round_trip(Programs space, Parse parse, Format format) {
  return [=](std::string_view text) {
    const std::vector<Node> genome = parse(space, text, {});
    try {
      space.check(genome);
      const std::string written = format(space, genome, {});
      require(format(space, parse(space, written, {}), {}) == written, "read back as another");
    } catch (const InputError& error) {
      throw std::logic_error("read, and then refused: "s + error.what());
    }
  };
}

/// The outputs on 64 fixed cases.
std::vector<std::uint64_t> behaviour_of(const Netlist& circuit) {
  std::vector<std::uint64_t> inputs(circuit.inputs());
  for (std::size_t i = 0; i < inputs.size(); ++i) inputs[i] = detail::mix(i + 1);
  const std::vector<std::uint64_t> values = circuit.simulate(inputs);
  std::vector<std::uint64_t> outputs(circuit.outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i)
    outputs[i] = value_of(circuit.outputs[i], values);
  return outputs;
}

/// What was read can be written as AIGER, and read again as the same.
void read_circuit(std::string_view bytes) {
  const auto written = [](const detail::NetlistFile& file) {
    return detail::to_aiger(file.circuit, file.ports.inputs.names, file.ports.outputs.names);
  };
  const detail::NetlistFile first = detail::parse_netlist(std::string(bytes), "t");
  try {
    const Netlist second = detail::parse_netlist(written(first), "t").circuit;
    require(behaviour_of(second) == behaviour_of(first.circuit), "read back as another");
  } catch (const InputError& error) {
    throw std::logic_error("read, and then refused: "s + error.what());
  }
}

Programs circuits() {
  Programs space = boolean_programs(4, 2);
  space.adfs = 1;
  return space;
}

std::string small_archive() {
  Archive archive;
  archive.put("number", 1.5);
  archive.put("text", "some words, some words");
  return archive.to_bytes();
}

}  // namespace

std::string file_in_memory(std::string_view content) {
  std::string path = "/proc/self/fd/" + std::to_string(memfd_create("input", MFD_CLOEXEC));
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

std::map<std::string, Reader> readers() {
  using std::string_view;
  return {
      {"pla",
       {{".i 3\n.o 2\n.ilb a b c\n.ob y z\n.p 2\n1-0 10\n011 -1\n.e\n",
         "# note\r\n.i 2\r\n.o 1\r\n.type fr\r\n11|1\r\n0- 0\r\n"},
        [](string_view text) { detail::parse_pla(text, "t.pla"); }}},
      {"truth",
       {{"10010110\n11101000\n"}, [](string_view text) { detail::parse_truth(text, "t.truth"); }}},
      {"aiger",
       {{"aag 7 2 0 2 3\n2\n4\n6\n12\n6 13 15\n12 2 4\n14 3 5\ni0 x\no1 carry\nc\nnote\n",
         "aig 5 2 0 2 3\n10\n6\n\x02\x02\x03\x02\x01\x02i1 y\n"},
        read_circuit}},
      {"blif",
       {{".model m\n.inputs a b \\\n c\n.outputs y z\n.names n c y # or\n1- 1\n-1 1\n"
         ".names a b n\n11 0\n.names z\n1\n.end\n"},
        read_circuit}},
      {"table",
       {{"a,b,kind\n1,2.5,cat\n-3e2,4,\"do\"\"g\"\n", "Title\r\n\r\nx;y\r\n1,5;2\r\n1.000,25;3\r\n",
         "\xFF\xFEx\0\t\0y\0\n\0001\0\t\0002\0\n\0"s},
        read_table}},
      {"map",
       {{"SFFH\nF#FF\nHWFG\n", "FFFF\r\nSCCG\r\n"},
        [](string_view text) { detail::parse_map(text, "t.map"); }}},
      {"tsplib",
       {{"NAME: t\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
         "1 0 0\n2 1.5e1 0\n3 4 -2\nEOF\n",
         "DIMENSION: 2\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: LOWER_DIAG_ROW\n"
         "EDGE_WEIGHT_SECTION\n0 7\n0\nDISPLAY_DATA_SECTION\n1 0 0\n2 1 1\n"},
        [](string_view text) { detail::parse_tsplib(text, "t.tsp"); }}},
      {"space",
       {{"a = { real = [1e-3, 2], log = true, start = 1 }\nb = { int = [-1, 9] }\n"
         "[c]\nchoice = ['x', 2]\n"},
        [](string_view text) {
          require(!Space(detail::parse_space(text, "t.toml")).variables().empty(),
                  "lost a variable");
        }}},
      {"network",
       {{"4-16:tanh-2", "33:sign-40:step/byte-7:sign/sign-2/bit",
         "in=3 - h=8 - out=2, in - out, h ~ h/sign"},
        [](string_view text) { parse_network(text); }}},
      {"program",
       {{"ADF0(ARG0, ARG1) = nand(ARG0, or(ARG1, ARG0))\ny0 = and(x0, ADF0(x1, x2))\n\"x3\"\n"},
        round_trip(circuits(), parse_program, format_program)}},
      {"formula",
       {{"y = 0.5*x0^2 + sin(\"x1\")/(x2 - 1e-3)", "-exp(x0)**2 - log(sqrt(3))"},
        round_trip(real_programs(3), parse_formula, format_formula)}},
      {"archive", {{small_archive()}, [](string_view text) { Archive::from_bytes(text, "t"); }}},
      {"checkpoint", checkpoint_reader()},
      {"champion", champion_reader()}};
}

}  // namespace brood::test
