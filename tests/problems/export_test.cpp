// Each export is read by the tool that it is for.
#include <fmt/format.h>

#include <algorithm>

#include <brood/evaluators/boolean_text.hpp>

#include "problems/src/boolean/export.hpp"
#include "support/catch.hpp"
#include "support/programs.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

using namespace gates;
using detail::NamedProgram;

constexpr std::uint32_t kExportInputs = 6;
constexpr std::uint32_t kExportOutputs = 8;
constexpr std::uint32_t kExportCases = 1U << kExportInputs;

/// Random outputs and awkward ones, under names that mean something else in some format.
NamedProgram any_program() {
  Programs space = full_space(kExportInputs, kExportOutputs);
  space.adfs = 2;
  space.adf_arguments = 3;
  const int naming = GENERATE(0, 1, 2);
  Rng rng(naming + 1);
  const Genome random = random_program(space, rng);
  std::vector<Tree> branches;
  for (std::uint32_t branch = 0; branch < space.branches() - 4; ++branch) {
    const auto tree = space.tree(std::span(random), branch);
    branches.emplace_back(tree.begin(), tree.end());
  }
  const Tree never = join(kXor, {input(1), input(1)});
  branches.insert(branches.end(), {never, join(kNot, {never}), input(3), branches.back()});

  NamedProgram program{"circuit",
                       {"a", "b", "c", "d", "e", "f"},
                       {"z0", "z1", "z2", "z3", "zero", "one", "wire", "again"},
                       space,
                       assemble(space, branches)};
  if (naming == 1) {
    program.inputs = {"module", "n0", "a<0>", "\"*/\\", "same", "same"};
    program.outputs = {"same", "`define", "x#y//", "?\?/", "\xC3\xA9t\xC3\xA9",
                       "1",    ".end",    "tri0"};
  } else if (naming == 2) {
    program.inputs = {"a(0)", "b,c", "d;", "1'b0", "e[3]", "wire"};
    program.outputs = {"(*", "1'h1", "assign", "~f&g", "wire_", "$0", "endmodule", "h[1:0]"};
  }
  return program;
}

/// A line for each case, with a digit for each output.
std::vector<std::string> truth_of(const NamedProgram& program) {
  std::vector<std::string> lines(kExportCases);
  for (std::uint32_t number = 0; number < kExportCases; ++number) {
    for (const bool value :
         run_program(program.space, program.genome, bits_of(number, kExportInputs))) {
      lines[number] += value ? '1' : '0';
    }
  }
  return lines;
}

TEST_CASE("The text export shows the ADFs in use, and quotes names that could mislead",
          "[problems]") {
  Programs space = full_space(2);
  space.adfs = 2;
  const Genome genome =
      assemble(space, {argument(0), join(kNor, {argument(1), argument(0)}),
                       join(Node::call(1, 2), {input(0), join(kNot, {input(1)})})});
  CHECK(detail::to_text({"circuit", {"a", "and"}, {"y<0>"}, space, genome}) ==
        "ADF1(ARG0, ARG1) = nor(ARG1, ARG0)\n"
        "\"y<0>\" = ADF1(a, not(\"and\"))\n");
}

TEST_CASE("The C export compiles cleanly, computes the program and keeps its names", "[tools]") {
  const Sandbox sandbox;
  if (!sandbox.can_run("cc")) return;
  const NamedProgram program = any_program();
  sandbox.write("circuit.c", detail::to_c(program.gates()));
  sandbox.write("main.c", R"(
    #include <stdio.h>
    #include "circuit.c"
    int main(void) {
      uint64_t in[6] = {0}, out[8];
      for (uint64_t n = 0; n < 64; ++n)
        for (int i = 0; i < 6; ++i) in[i] |= (n >> i & 1) << n;
      circuit(in, out);
      for (int n = 0; n < 64; ++n, puts(""))
        for (int i = 0; i < 8; ++i) putchar('0' + (int)(out[i] >> n & 1));
      for (int i = 0; i < 6; ++i) puts(circuit_inputs[i]);
      for (int i = 0; i < 8; ++i) puts(circuit_outputs[i]);
    }
  )");
  std::vector<std::string> expected = truth_of(program);
  expected.insert(expected.end(), program.inputs.begin(), program.inputs.end());
  expected.insert(expected.end(), program.outputs.begin(), program.outputs.end());
  CHECK(lines_of(sandbox.run("cc -std=c99 -pedantic -Wall -Wextra -Werror main.c && ./a.out")) ==
        expected);
}

TEST_CASE("The Verilog export simulates as the program", "[tools]") {
  const Sandbox sandbox;
  if (!sandbox.can_run("iverilog")) return;
  const NamedProgram program = any_program();
  sandbox.write("circuit.v", detail::to_verilog(program.gates()));
  sandbox.write("bench.v", R"(
    module bench;
      integer n;
      wire [0:7] z;
      circuit tested(n[0], n[1], n[2], n[3], n[4], n[5],
                     z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7]);
      initial for (n = 0; n < 64; n = n + 1) #1 $display("%b", z);
    endmodule
  )");
  CHECK(lines_of(sandbox.run("iverilog bench.v circuit.v && vvp a.out")) == truth_of(program));
}

TEST_CASE("ABC finds the BLIF and Verilog exports equivalent to the program's table", "[tools]") {
  const Sandbox sandbox;
  if (!sandbox.can_run("berkeley-abc")) return;
  const NamedProgram program = any_program();
  sandbox.write("circuit.blif", detail::to_blif(program.gates()));
  sandbox.write("circuit.v", detail::to_verilog(program.gates()));
  const std::string file = GENERATE("circuit.blif", "circuit.v");
  const auto compare = [&](const std::vector<std::string>& truth) {
    std::string table = fmt::format(".i {}\n.o {}\n", kExportInputs, kExportOutputs);
    for (std::uint32_t number = 0; number < kExportCases; ++number) {
      for (const bool value : bits_of(number, kExportInputs)) table += value ? '1' : '0';
      table += " " + truth[number] + "\n";
    }
    sandbox.write("table.pla", table + ".e\n");
    return sandbox.run("berkeley-abc -c 'cec -n table.pla " + file + "'");
  };
  std::vector<std::string> truth = truth_of(program);
  CHECK_THAT(compare(truth), mentions("Networks are equivalent"));
  truth[41][1] ^= 1;
  CHECK_THAT(compare(truth), mentions("NOT EQUIVALENT"));
}

TEST_CASE("Yosys makes of the Verilog export a circuit that computes the program", "[tools]") {
  const Sandbox sandbox;
  if (!sandbox.can_run("yosys") || !sandbox.can_run("berkeley-abc")) return;
  const NamedProgram program = any_program();
  sandbox.write("circuit.blif", detail::to_blif(program.gates()));
  sandbox.write("circuit.v", detail::to_verilog(program.gates()));
  sandbox.run("yosys -q -p 'read_verilog circuit.v; check -assert; aigmap; write_blif yosys.blif'");
  CHECK_THAT(sandbox.run("berkeley-abc -c 'cec -n yosys.blif circuit.blif'"),
             mentions("Networks are equivalent"));
}

TEST_CASE("A circuit has the program's own gates, each once, and none that leads nowhere",
          "[problems]") {
  Programs space = boolean_programs(3, 1, {"nand"});
  space.adfs = 1;
  const Tree call = join(Node::call(0, 2),
                         {join(kNand, {input(0), input(1)}), join(kNand, {input(2), input(2)})});
  const Genome genome = assemble(space, {join(kNand, {argument(0), argument(0)}),
                                         join(kNand, {call, join(kNand, {input(1), input(0)})})});
  const NamedProgram program{"circuit", {"a", "b", "c"}, {"y"}, space, genome};
  CHECK_THAT(detail::to_verilog(program.gates()),
             mentions("  wire n2;\n  assign n0 = ~(a & b);\n  assign n1 = ~(n0 & n0);\n"
                      "  assign n2 = ~(n0 & n1);\n  assign y = n2;\n"));
}

TEST_CASE("The text export loads again as the same program, comments and all", "[problems]") {
  const NamedProgram program = any_program();
  NamedProgram loaded = program;
  loaded.genome = parse_program(program.space, "# a(b) = \"\n" + detail::to_text(program) + "# end",
                                {program.inputs, program.outputs});
  CHECK(truth_of(loaded) == truth_of(program));
}

TEST_CASE("Graphviz draws every node and edge of the DOT export", "[tools]") {
  const Sandbox sandbox;
  if (!sandbox.can_run("dot")) return;
  const Programs space = full_space(3, 2);
  const Genome genome =
      assemble(space, {join(kIf, {input(0), join(kNot, {input(1)}), input(2)}), input(1)});
  sandbox.write(
      "circuit.dot",
      detail::to_dot(
          {"circuit", {"\"];x->y[\"", "end\\", "&lt;"}, {"graph", "\"}"}, space, genome}));
  const Outcome drawn = sandbox.attempt("dot -Tplain circuit.dot");
  const auto count = [&](std::string_view kind) {
    return std::ranges::count_if(lines_of(drawn.out),
                                 [&](const std::string& line) { return line.starts_with(kind); });
  };
  CHECK(drawn.status == 0);
  CHECK(count("node ") == 6);
  CHECK(count("edge ") == 4);
  CHECK_THAT(drawn.out, mentions("&lt;"));
}

}  // namespace
}  // namespace brood::test
