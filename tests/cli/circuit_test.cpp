// What the commands say of a circuit.
#include <fmt/format.h>

#include <filesystem>

#include "support/catch.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

/// y = a and not b; z = b.
const std::string kGateRows = "10 10\n01 01\n11 01\n";

TEST_CASE_METHOD(CommandLine, "eval matches ports by name where both sides have names", "[cli]") {
  const auto table = [&](const std::string& text) { write("t.pla", ".i 2\n.o 2\n" + text); };
  table(".ilb a b\n.ob y z\n" + kGateRows);
  run("brood run circuit --table t.pla --population 500 --device cpu --out a");
  const std::string eval = "brood eval a --data t.pla --device cpu";
  const auto solves = [&](const std::string& text) {
    table(text);
    return json(eval).at("solved").get<bool>();
  };
  CHECK(!solves(".ilb b a\n.ob y z\n" + kGateRows));
  CHECK(!solves(".ilb a b\n.ob z y\n" + kGateRows));
  CHECK(solves(".ilb b a\n.ob z y\n01 01\n10 10\n11 10\n"));
  CHECK(solves(".ob z y\n10 01\n01 10\n11 10\n"));
  CHECK(solves(kGateRows));

  table(".ilb a c\n" + kGateRows);
  check_refused(eval, "inputs; the champion lacks 'c'; the table lacks 'b'");
  table(".ob y y\n" + kGateRows);
  check_refused(eval, "outputs; the champion lacks 'y'; the table lacks 'z'");
  table("-- --\n");
  check_refused(eval, "nothing to get right");
}

/// A program of one node is an input, and each input is wrong on half of the rows.
struct UnsolvedCircuit : CommandLine {
  UnsolvedCircuit() {
    const std::string zeros(20, '0');
    const std::string ones(20, '1');
    write("t.pla",
          fmt::format(".model t\n.i 40\n.o 1\n.type fr\n{0}{0} 1\n{1}{1} 1\n{0}{1} 0\n{1}{0} 0\n",
                      zeros, ones));
    started = attempt(
        "brood run circuit --table t.pla --max-size 1 --population 9 --generations 1 "
        "--device cpu --out a --json");
  }

  Outcome started;
};

TEST_CASE_METHOD(UnsolvedCircuit,
                 "A run counts the rows of a wide table, and shows the reader's notes", "[cli]") {
  CHECK_THAT(started.err, mentions("'.model t' is ignored"));
  for (const Json& result :
       {Json::parse(started.out), json("brood eval a --data t.pla --device cpu")}) {
    CHECK(result.at("validation") == 0.5);
    CHECK(result.at("evidence") == "wrong on 2 of 4 cases");
  }
}

TEST_CASE_METHOD(UnsolvedCircuit, "A champion without its table says how wrong it is", "[cli]") {
  run("rm -r a/inputs a/checkpoint.brood");
  for (const std::string format : {"text", "dot", "c", "verilog", "blif"}) {
    const Outcome exported = attempt("brood export a --format " + format);
    CHECK(exported.err == "This circuit is wrong on 2 of 4 cases.\n");
    const std::string mark = format == "text" || format == "blif" ? "# " : "// ";
    CHECK(exported.out.starts_with(mark + exported.err));
  }
  CHECK(json("brood eval a --data t.pla --device cpu").at("validation") == 0.5);
  run("brood report a");
  CHECK_THAT(read("a/report.html"), mentions("z0, 1 nodes"));
}

TEST_CASE_METHOD(UnsolvedCircuit, "Each tool reads the export of an unsolved circuit", "[tools]") {
  if (!can_run("berkeley-abc") || !can_run("yosys") || !can_run("dot") || !can_run("cc")) return;
  run("brood export a --format c >a.c && cc -std=c99 -pedantic -Werror -c a.c");
  run("brood export a --format dot | dot -Tplain");
  run("brood export a --format verilog >a.v && yosys -q -p 'read_verilog a.v'");
  CHECK_THAT(run("brood export a --format blif >a.blif && berkeley-abc -c 'cec a.v a.blif'"),
             mentions("Networks are equivalent"));
}

TEST_CASE_METHOD(CommandLine, "A stored circuit says how wrong it is too", "[cli]") {
  std::filesystem::copy(source_folder() / "tests/data/stored/runs/circuit", *this / "a",
                        std::filesystem::copy_options::recursive);
  const double fitness = Json::parse(read("a/result.json")).at("best_fitness");
  CHECK_THAT(lines_of(run("brood export a")).at(0),
             mentions(fmt::format("of 16 cases ({:.0f} of 48 output bits)", 48 * (1 - fitness))));
}

TEST_CASE_METHOD(CommandLine, "A proof stays with its champion, across a resume too", "[cli]") {
  write("t.pla", ".i 40\n.o 1\n1" + std::string(39, '-') + " 1\n");
  run("brood run circuit --table t.pla --max-size 1 --population 500 --device cpu --out a");
  if (GENERATE(false, true)) run("brood resume a");
  const Outcome exported = attempt("rm -r a/inputs && brood export a");
  CHECK(exported.out == "z0 = x00\n");
  CHECK(exported.err.empty());
}

TEST_CASE_METHOD(CommandLine, "The check with ABC looks only at the cases that matter", "[tools]") {
  if (!can_run("berkeley-abc")) return;
  // For each type, the values that a circuit may have on the cases 00, 01, 10 and 11.
  const std::string allowed =
      GENERATE("1100 f", "-100 fd", "110- fr", "-10- fdr", "1101 r", "-101 dr");
  write("t.pla", "A title\n.i 2\n.o 1\n.type " + allowed.substr(5) + "\n0- 1\n00 -\n10\n0\n.e\n");
  const auto passes = [&](const std::string& values) {
    std::string blif = ".model c\n.inputs a b\n.outputs y\n.names a b y\n";
    for (std::size_t i = 0; i < 4; ++i) {
      if (values[i] == '1') blif += fmt::format("{:02b} 1\n", i);
    }
    write("c.blif", blif + ".end\n");
    return attempt("\"$BROOD_SOURCE_DIR\"/scripts/check-circuit t.pla c.blif").status == 0;
  };
  CHECK(passes(allowed));
  for (std::size_t i = 0; i < 4; ++i) {
    std::string flipped = allowed;
    flipped[i] = allowed[i] == '1' ? '0' : '1';
    INFO(allowed << " and " << flipped);
    CHECK(passes(flipped) == (allowed[i] == '-'));
  }
}

}  // namespace
}  // namespace brood::test
