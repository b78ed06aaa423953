#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "support/tables.hpp"

namespace brood::test {
namespace {

using detail::Cover;
using Names = std::vector<std::string>;

Cover pla(std::string_view text) { return detail::parse_pla(text, "t.pla"); }
Cover truth(std::string_view text) { return detail::parse_truth(text, "t.truth"); }

std::string replaced(std::string_view text, char old, std::string_view with) {
  std::string result;
  for (const char& letter : text) result += letter == old ? with : std::string_view(&letter, 1);
  return result;
}

TEST_CASE("Each type of PLA gives its values their own meaning", "[problems]") {
  const std::string rows = ".i 2\n.o 1\n00 1\n10 0\n01 -\n11 ~\n";
  CHECK(column_of(pla(rows)) == "10-0");
  CHECK(column_of(pla(".type fd\n" + rows)) == "10-0");
  CHECK(column_of(pla(".type f\n" + rows)) == "1000");
  CHECK(column_of(pla(".type fr\n" + rows)) == "10--");
  CHECK(column_of(pla(".type fdr\n" + rows)) == "10--");
  CHECK(column_of(pla(".type r\n" + rows)) == "1011");
  CHECK(column_of(pla(".type dr\n" + rows)) == "10-1");
  // Only types with a d let a don't-care overrule another row.
  const std::string overlap = ".i 2\n.o 1\n1- 1\n0- 0\n-1 -\n";
  CHECK(column_of(pla(".type fr\n" + overlap)) == "0101");
  CHECK(column_of(pla(".type fdr\n" + overlap)) == "01--");
}

TEST_CASE("A PLA may be laid out in many ways", "[problems]") {
  const std::string text = GENERATE(
      as<std::string>(), ".i 3\n.o 2\n.p 2\n1-0 10\n011 -1\n.e\n", ".o 2\n.i 3\n1-010\n011-1",
      ".i 3\n.o 2\n120 43\n011 24\n.end\n", ".i\t3\n.o  2\n 1 - 0 | 1 0\t\n0|1|1|-|1\n",
      ".i 3\n.o 2\n1-\n0\n10\n011 -\n\n1\n",
      "# title\n\n.i 3 # inputs\n.o 2\n.phase 11\n1-0 10 # first\n  # note\n011 -1\n.e\n\n# end\n");
  INFO(text);
  const Cover table = pla(text);
  CHECK(column_of(table, 0) == "010100-0");
  CHECK(column_of(table, 1) == "00000010");
}

TEST_CASE("What Espresso passes over is passed over, with a note", "[problems]") {
  const std::string head = ".i 3\n.o 2\n";
  const std::string rows = "1-0 10\n011 -1\n";
  const std::vector<std::pair<std::string, std::string>> files{
      {"An adder, 2nd try\n--------\n" + head + rows, ""},
      {".i 3 .o 2 .p 2\n" + rows, ""},
      {".mv 4 3 2\n" + rows, ""},
      {".type fd\n" + head + ".type fd\n" + rows, ""},
      {".model adder\n" + head + rows, "t.pla:1: '.model adder' is ignored"},
      {head + ".i 5\n" + rows, "t.pla:3: '.i 5' is ignored"},
      {head + "a b c | y z\n" + rows, "t.pla:3: 'a b c | y z' is ignored"},
      {head + "1-0 10 carry\n011 -1\n", "t.pla:3: 'carry' is ignored"},
      {head + ".p 1\n" + rows, "t.pla:3: .p gives 1 rows, but the table has 2"},
      {head + ".p 9\n" + rows + ".e\n", "t.pla:3: .p gives 9 rows, but the table has 2"},
      {head + rows + ".e\n000 11\n.i 4\nThe end\n", "t.pla:6: what follows .e is ignored"},
      {head + "1-0\n10\n011\n-1\n", "t.pla:3: a row runs over more than one line"},
      {head + ".ob y\n" + rows, "t.pla:3: .ob has 1 names for 2 columns"},
      {head + ".ilb a b c d\n" + rows, "t.pla:3: .ilb has 4 names for 3 columns"}};
  for (const auto& [text, note] : files) {
    INFO(text);
    const Cover table = pla(text);
    CHECK(column_of(table, 0) == "010100-0");
    CHECK(column_of(table, 1) == "00000010");
    CHECK(table.notes == (note.empty() ? Names{} : Names{note}));
  }
}

TEST_CASE("A PLA's names may run over lines, and the last may be missing", "[problems]") {
  const Cover table = pla(".i 4\n.o 2\n.ilb\na b \\\n\n c\nd\n.ob y\n1111 10\n");
  CHECK(table.input_names == Names{"a", "b", "c", "d"});
  CHECK(table.output_names == Names{"y", "z1"});
  CHECK(column_of(table).back() == '1');
}

TEST_CASE("A PLA that gives its length is refused wherever it is cut", "[problems]") {
  const std::string whole = ".i 3\n.o 2\n.ilb a b c\n.p 3\n1-0 10\n011 -1\n000 01";
  CHECK(pla(whole).notes.empty());
  for (std::size_t length = 0; length < whole.size(); ++length)
    CHECK_REFUSED("t.pla", pla(whole.substr(0, length)));
}

TEST_CASE("A PLA keeps its names, and may be empty if it says so", "[problems]") {
  const Cover table = pla(".i 2\n.o 1\n.ilb a<0> b#1\n.ob out\n.p 0\n");
  CHECK(table.input_names == Names{"a<0>", "b#1"});
  CHECK(table.output_names == Names{"out"});
  CHECK(column_of(table) == "0000");
}

TEST_CASE("A malformed PLA is refused with its line", "[problems]") {
  const std::string head = ".i 2\n.o 1\n";
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", "t.pla: a PLA file needs .i and .o"},
      {head, "t.pla: the table has no rows"},
      {".i 2\n11 1\n", "t.pla:2: expected .i and .o"},
      {".i two\n", "t.pla:1: .i must be"},
      {".i 0\n", "t.pla:1: .i must be"},
      {".i 4097\n", "t.pla:1: .i must be from 1 to 4096"},
      {".i 99999999999999999999999\n", "t.pla:1: .i must be"},
      {".i 2\n.o 1025\n", "t.pla:2: .o must be from 1 to 1024"},
      {".mv 3 1 4 2\n", "t.pla:1: '.mv' is not supported"},
      {head + ".kiss\n", "t.pla:3: '.kiss' is not supported"},
      {head + ".type f\n11 1\n.type fr\n", "t.pla:5: .type changes"},
      {head + ".p 2\n.e\n", "t.pla: the table has no rows"},
      {head + "xx 1\n", "t.pla:3: an input is 0, 1 or -, not 'x'"},
      {head + ".type esop\n11 1\n", "t.pla:3: .type must be"},
      {head + ".p 2\n11 1\n", "t.pla:3: .p gives 2 rows, but the table has 1 and no .e"},
      {head + "11 1\n1x 1\n", "t.pla:4: an input is 0, 1 or -, not 'x'"},
      {head + "1~ 1\n", "t.pla:3: an input is"},
      {head + "11 x\n", "t.pla:3: an output is"},
      {head + "11 11\n", "t.pla:3: this row has too many"},
      {head + "11\n00 1\n", "t.pla:3: this row has too few"},
      {head + "00 1\n11\n", "t.pla:4: this row has too few"},
      {head + "11\n.e\n", "t.pla:3: this row has too few"},
      {head + ".type fr\n1- 1\n00 0\n-1 0\n",
       "t.pla:6: this row makes 'z0' 0 on a case where line 4"}};
  for (const auto& fault : faults) {
    INFO(fault.first);
    CHECK_REFUSED(fault.second, pla(fault.first));
    CHECK_REFUSED(fault.second, pla(replaced(fault.first, '\n', "\r\n")));
  }
}

TEST_CASE("A contradiction among many rows is found exactly when there is one", "[problems]") {
  constexpr std::size_t kInputs = 24;
  const auto clash = [](const std::string& a, const std::string& b) {
    const auto compatible = [](char x, char y) { return x == y || x == '-' || y == '-'; };
    return std::ranges::equal(a.substr(0, kInputs), b.substr(0, kInputs), compatible) &&
           a.back() != b.back();
  };
  constexpr int kTables = 100;
  int refused = 0;
  Rng rng(1);
  for (int round = 0; round < kTables; ++round) {
    Names rows;
    bool contradictory = false;
    while (rows.size() < 60) {
      std::string row;
      while (row.size() < kInputs) row += "00011--"[rng.below(7)];
      row += rng.chance(0.5) ? '1' : '0';
      for (const std::string& earlier : rows) contradictory = contradictory || clash(row, earlier);
      rows.push_back(row);
    }
    const std::string text =
        fmt::format(".i {}\n.o 1\n.type fr\n{}\n", kInputs, fmt::join(rows, "\n"));
    CHECK(refusal([&] { pla(text); }).empty() == !contradictory);
    refused += contradictory ? 1 : 0;
  }
  CHECK(refused > 10);
  CHECK(refused < kTables - 10);
}

TEST_CASE("A .truth line runs from the all-ones case down to case 0", "[problems]") {
  Rng rng(2);
  for (std::uint32_t inputs = 1; inputs <= 9; ++inputs) {
    Names lines;
    for (const double density : {0.0, 0.1, 0.5, 0.9, 1.0}) {
      std::string& line = lines.emplace_back(1U << inputs, '0');
      for (char& digit : line) digit = rng.chance(density) ? '1' : '0';
    }
    const Cover table = truth(fmt::format("# title\n{}", fmt::join(lines, " \n\n")));
    REQUIRE(table.output_count() == lines.size());
    for (std::uint32_t output = 0; output < lines.size(); ++output) {
      CHECK(column_of(table, output) == std::string(lines[output].rbegin(), lines[output].rend()));
    }
  }
}

TEST_CASE("A malformed .truth file is refused with its line", "[problems]") {
  CHECK_REFUSED("t.truth: the table is empty", truth("\n\n"));
  CHECK_REFUSED("t.truth:1: a line needs 2^n digits", truth("1"));
  CHECK_REFUSED("t.truth:3: a line needs 2^n digits", truth("0110\n\n011\n"));
  CHECK_REFUSED("t.truth:2: this line has 2 digits", truth("0110\n01\n"));
  CHECK_REFUSED("t.truth:1: expected 0 or 1, not 'E'", truth("E8"));
}

TEST_CASE("An oversized table is refused with the limit", "[problems]") {
  const auto repeated = [](std::string_view line, std::size_t count) {
    return replaced(std::string(count, '*'), '*', line);
  };
  CHECK_REFUSED("limit", truth(std::string(std::size_t{1} << 21U, '0')));
  CHECK_REFUSED("t.truth:1025: the table passes the limit", truth(repeated("01\n", 1025)));
  CHECK_REFUSED("limit of 1048576 rows", pla(".i 1\n.o 1\n" + repeated("11\n", 1'048'577)));
  const Sandbox sandbox;
  std::filesystem::resize_file(sandbox.write("huge.pla", ""), 1'000'000'000);
  CHECK_REFUSED("larger than the limit", detail::read_truth_table(sandbox / "huge.pla"));
}

TEST_CASE("A table reads the same however an editor saved it", "[problems]") {
  const Sandbox sandbox;
  for (const auto& [name, content] :
       {std::pair{"xor.pla", ".i 2\n.o 1\n01 1\n10 1\n"}, {"XOR.TRUTH", "0110\n"}}) {
    const std::string windows = replaced(content, '\n', "\r\n");
    std::string little_endian = "\xFF\xFE";
    std::string big_endian = "\xFE\xFF";
    for (const char letter : windows) {
      little_endian += {letter, '\0'};
      big_endian += {'\0', letter};
    }
    for (const std::string& bytes : {windows, replaced(content, '\n', "\r"),
                                     "\xEF\xBB\xBF" + windows, little_endian, big_endian}) {
      CHECK(column_of(detail::read_truth_table(sandbox.write(name, bytes))) == "0110");
    }
    CHECK_REFUSED("UTF-16", detail::read_truth_table(sandbox.write(name, little_endian + "1")));
  }
  CHECK_REFUSED("absent.pla", detail::read_truth_table(sandbox / "absent.pla"));
  CHECK_REFUSED("directory", detail::read_truth_table(sandbox / "."));
}

TEST_CASE("The multiplexer and parity tables are those functions", "[problems]") {
  const std::string multiplexer = column_of(detail::multiplexer_table(3));
  const std::string parity = column_of(detail::even_parity_table(11));
  for (std::uint32_t number = 0; number < 2048; ++number) {
    REQUIRE((multiplexer.at(number) == '1') == ((number >> (3 + number % 8) & 1U) != 0));
    REQUIRE((parity.at(number) == '1') == (std::popcount(number) % 2 == 0));
  }
}

}  // namespace
}  // namespace brood::test
