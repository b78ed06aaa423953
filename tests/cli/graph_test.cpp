// The commands on circuits that are graphs.
#include <csignal>

#include "problems/src/boolean/export.hpp"
#include "problems/src/boolean/truth_table.hpp"
#include "support/catch.hpp"
#include "support/circuits.hpp"
#include "support/command_line.hpp"

namespace brood::test {
namespace {

struct GraphRuns : CommandLine {
  GraphRuns() {
    std::string text;
    for (const std::string& column : columns_of(clumsy_adder(3)))
      text += std::string(column.rbegin(), column.rend()) + '\n';
    write("adder.truth", text);
  }

  /// Its ports have the names that a table without any gets.
  void write_circuit(const std::string& file, const Netlist& circuit) const {
    const detail::Cover names(circuit.inputs(), circuit.outputs.size());
    write(file, detail::to_aiger(circuit, names.input_names, names.output_names));
  }

  static std::string circuit(const std::string& flags) {
    return "brood run circuit --overwrite --out a --population 4 --sweeps 64" + on_device() + flags;
  }
};

TEST_CASE_METHOD(GraphRuns, "A table gets a small circuit, proved, with its gates and depth",
                 "[cli][device]") {
  const Json result = json(circuit("--table adder.truth --generations 30"));
  CHECK(result.at("solved").get<bool>());
  CHECK(result.at("stop_reason") == "generations");
  CHECK(result.at("gates").dump() == "17");
  CHECK(result.at("throughput").at("moves") > 0);
  CHECK(run("cp a/champion.brood . && brood export champion.brood --format aiger")
            .starts_with("aig 23 6 0 4 17\n"));
  const Json again = json("brood eval a" + on_device());
  CHECK(again.at("solved").get<bool>());
  CHECK(again.at("depth") == result.at("depth"));
  CHECK(json("brood eval a --data adder.truth" + on_device()).at("solved").get<bool>());
  run("sed '1s/^0/1/' adder.truth >other.truth");
  CHECK_THAT(run("brood eval a --data other.truth" + on_device()),
             mentions("wrong on 1 of 64 cases"));
  run("brood report a");
  for (const char* part : {"17 gates, depth", "link dashed", "Size against time"})
    CHECK_THAT(read("a/report.html"), mentions(part));

  CHECK(json(circuit("--table adder.truth --generations 30 --gate-set xor")).at("gates") == 12);
}

TEST_CASE_METHOD(GraphRuns, "A search of graphs is the same on any device, and across a resume",
                 "[cli][device]") {
  write_circuit("wide.aig", clumsy_adder(12));
  const std::string flags =
      GENERATE("--table adder.truth --deme-size 2 --deme-patience 1", "--table adder.truth --front",
               "--start wide.aig --window-inputs 6");
  const std::string whole = digest(circuit(flags + " --generations 12"));
  CHECK(digest("brood run circuit --out b --population 4 --sweeps 64 --generations 5 --device cpu "
               "--threads 1 " +
               flags) != whole);
  CHECK(digest("brood resume b --generations 12" + on_device()) == whole);
  CHECK(run("brood export b") == run("brood export a"));
}

TEST_CASE_METHOD(GraphRuns, "Only a time limit lets the threads decide the population", "[cli]") {
  const auto config = [&](const std::string& flags) {
    return run("brood run circuit --table adder.truth --device cpu --dry-run " + flags);
  };
  CHECK_THAT(config("--threads 1"), mentions("population = 8\n"));
  CHECK_THAT(config("--threads 2"), mentions("population = 8\n"));
  CHECK_THAT(config("--threads 1 --time-limit 9"), mentions("population = 1\n"));
  for (const std::string flags : {"--islands 2", "--strategy ga", "--elites 2"})
    CHECK_THAT(config("--threads 1 --time-limit 9 " + flags), mentions("population = 8\n"));
}

TEST_CASE_METHOD(GraphRuns, "An option that only trees have chooses trees", "[cli]") {
  const auto config = [&](const std::string& flags) {
    return run("brood run circuit --table adder.truth --device cpu --dry-run " + flags);
  };
  for (const char* flags :
       {"--genome tree", "--max-depth 9", "--functions and,not", "--circuit.adfs 1",
        "--mutation point:2,subtree", "--point-count 2", "--selection lexicase"}) {
    CAPTURE(flags);
    CHECK_THAT(config(flags), mentions("genome = \"tree\"") && !mentions("gate-set"));
  }
  CHECK_THAT(config("--population 9"), mentions("genome = \"graph\"") && !mentions("functions"));
  CHECK_THAT(config("--tournament-size 3"),
             mentions("genome = \"graph\"") && mentions("strategy = \"ga\""));
  check_refused("brood run circuit --table adder.truth --genome graph --adfs 1",
                "--adfs is an option of --genome tree");
  check_refused("brood run circuit --table adder.truth --adfs 1 --front",
                "--front is an option of --genome graph");

  write("and.truth", "1000\n");
  CHECK(
      json("brood run circuit --table and.truth --genome tree --population 64 --device cpu --out t")
          .at("gates") == 1);
  CHECK(run("brood export t --format aiger").starts_with("aig 3 2 0 1 1\n"));
}

TEST_CASE_METHOD(GraphRuns, "A user's circuit is never made worse, and must meet the table",
                 "[cli][device]") {
  run(circuit("--table adder.truth --generations 30") +
      " && brood export a --format blif --output good.blif");
  for (const char* flags :
       {"--generations 1", "--generations 3 --heat 1", "--table adder.truth --time-limit 0"})
    CHECK(json(circuit("--start good.blif ") + flags).at("gates") == 17);

  run("sed '1s/^0/1/' adder.truth >other.truth");
  check_refused(circuit("--start good.blif --table other.truth"),
                "wrong where the inputs are 111111");
  write("and.truth", "1000\n");
  check_refused(circuit("--start good.blif --table and.truth"),
                "has 6 inputs, but the table has 2");
  check_refused(circuit("--table good.blif"), "as --start");
  check_refused(circuit("--start good.blif --max-gates 16"),
                "has 17 gates, and --max-gates allows 16");

  write("t.pla", ".i 2\n.o 2\n.ilb a b\n.ob y z\n10 10\n-1 01\n");
  write("t.blif", ".inputs b a\n.outputs z y\n.names a b y\n10 1\n.names b z\n1 1\n");
  run(circuit("--table t.pla --start t.blif --generations 1"));
  CHECK(run("brood export a") == "$1 = a & ~b\ny = $1\nz = b\n");
}

TEST_CASE_METHOD(GraphRuns, "A wide circuit shrinks by windows, and CaDiCaL proves it",
                 "[cli][device]") {
  write_circuit("wide.aig", clumsy_adder(16));
  const Json result = json(circuit("--start wide.aig --generations 25 --window-inputs 7"));
  CHECK(result.at("gates") < 8 * 16);
  CHECK(result.at("evidence") == "proved right on all 2^32 inputs, by CaDiCaL");
  CHECK(json("brood eval a" + on_device()).at("solved").get<bool>());

  std::string table = ".i 40\n.o 1\n";
  for (std::size_t i = 0; i < 20; ++i) {
    for (std::size_t j = 20; j < 40; j += 4) {
      std::string row(40, '-');
      row[i] = row[j] = '1';
      table += row + " 1\n";
    }
  }
  write("wide.pla", table);
  // It is the product of two sums.
  CHECK(json(circuit("--table wide.pla --generations 10")).at("gates") == 19 + 4 + 1);
}

TEST_CASE_METHOD(GraphRuns, "A depth limit is met, or the run says that it is not",
                 "[cli][device]") {
  const Json met = json(circuit("--table adder.truth --generations 30 --depth-limit 5"));
  CHECK(met.at("solved").get<bool>());
  CHECK(met.at("depth") <= 5);
  CHECK(met.at("gates") < 25);
  const Json missed = json(circuit("--table adder.truth --generations 3 --depth-limit 2"));
  CHECK(!missed.at("solved").get<bool>());
  CHECK(!missed.at("feasible").get<bool>());
  CHECK_THAT(missed.at("evidence").get<std::string>(),
             mentions("deeper than 2, though proved right"));
}

TEST_CASE_METHOD(GraphRuns, "A front has a right circuit for each depth that pays",
                 "[cli][device]") {
  const Json front = json(circuit("--table adder.truth --generations 60 --front")).at("front");
  REQUIRE(front.size() >= 2);
  CHECK(lines_of(read("a/front.csv")).size() == front.size() + 1);
  for (std::size_t i = 0; i < front.size(); ++i) {
    const Json picked = json(fmt::format("brood eval a --pick {}{}", i + 1, on_device()));
    CHECK(picked.at("solved").get<bool>());
    CHECK(picked.at("gates") == front[i].at("gates"));
    if (i > 0)
      CHECK((front[i].at("gates") > front[i - 1].at("gates") &&
             front[i].at("depth") < front[i - 1].at("depth")));
  }
  check_refused("brood export a --pick 99", "--pick must be from 1 to");
}

TEST_CASE_METHOD(GraphRuns, "A signal leaves a right circuit", "[cli][device]") {
  const Outcome stopped = interrupt(circuit("--table adder.truth --time-limit 100"), SIGINT,
                                    [&] { return has("a/history.csv"); });
  CHECK(stopped.status == -SIGINT);
  CHECK(json("brood eval a --data adder.truth --device cpu").at("solved").get<bool>());
}

TEST_CASE_METHOD(GraphRuns, "Other tools find each export of a graph right", "[tools]") {
  if (!can_run("berkeley-abc") || !can_run("dot") || !can_run("cc")) return;
  // A sum bit, both constants, an input and its inverse.
  write("t.pla",
        ".i 3\n.o 5\n.ilb a b$ wire\n.ob sum one zero same not\n100 11010\n010 11001\n001 "
        "11001\n111 11010\n"
        "000 01001\n110 01010\n101 01010\n011 01001\n.e\n");
  run(circuit("--table t.pla --generations 5 --gate-set ") + GENERATE("and", "xor"));
  for (const auto& [format, file] :
       {std::pair("aiger", "c.aig"), {"blif", "c.blif"}, {"verilog", "c.v"}}) {
    run(fmt::format("brood export a --format {} --output {}", format, file));
    CHECK_THAT(run(fmt::format("berkeley-abc -c 'cec -n t.pla {}'", file)),
               mentions("Networks are equivalent"));
  }
  write("main.c", run("brood export a --format c") + R"(#include <stdio.h>
    int main(void) {
      uint64_t in[3] = {0xAA, 0xCC, 0xF0}, out[5];
      circuit(in, out);
      for (int i = 0; i < 5; ++i) printf("%02x ", (unsigned)(out[i] & 0xFF));
    })");
  CHECK(run("cc -Wall -Werror main.c && ./a.out") == "96 ff 00 aa 55 ");
  CHECK_THAT(run("brood export a --format dot | dot -Tplain"), mentions("dashed"));

  run("berkeley-abc -c 'read t.pla; strash; write_aiger -s abc.aig; if -K 3; write_blif abc.blif'");
  for (const char* file : {"abc.aig", "abc.blif"})
    CHECK(json(circuit("--table t.pla --generations 1 --start ") + file).at("solved").get<bool>());
}

}  // namespace
}  // namespace brood::test
