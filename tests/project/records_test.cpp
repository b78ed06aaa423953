#include <fmt/format.h>

#include <cstdlib>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

/// The address comes first, lowest bit first.
std::string multiplexer_table(int address_bits) {
  const int lines = 1 << address_bits;
  std::string table = fmt::format(".i {}\n.o 1\n", address_bits + lines);
  for (int line = 0; line < lines; ++line) {
    std::string cube(address_bits + lines, '-');
    for (int bit = 0; bit < address_bits; ++bit) cube[bit] = (line >> bit) % 2 == 1 ? '1' : '0';
    cube[address_bits + line] = '1';
    table += cube + " 1\n";
  }
  return table;
}

TEST_CASE_METHOD(Sandbox, "ABC finds each record equivalent to its multiplexer", "[tools]") {
  if (!can_run("berkeley-abc")) return;
  const int address_bits = GENERATE(5, 6, 7, 8);
  const std::string record = fmt::format("mux-{}.blif", address_bits + (1 << address_bits));
  std::filesystem::copy(source_folder() / "bench/records" / record, *this / record);
  const auto comparison = [&](const std::string& table) {
    write("table.pla", table);
    return run("berkeley-abc -c 'cec -n table.pla " + record + "'");
  };

  std::string table = multiplexer_table(address_bits);
  CHECK_THAT(comparison(table), mentions("Networks are equivalent"));
  table.replace(table.rfind("1 1"), 1, "0");
  CHECK_THAT(comparison(table), mentions("NOT EQUIVALENT"));
}

TEST_CASE_METHOD(Sandbox, "ABC finds the IWLS record right, and it beats the contest's", "[data]") {
  const char* data = std::getenv("BROOD_TEST_DATA");
  if (data == nullptr || *data == '\0') return skip("BROOD_TEST_DATA is not set");
  if (!can_run("berkeley-abc")) return;
  for (const char* file : {"ex74.truth", "ex72.truth", "best_known.tsv"})
    std::filesystem::copy(std::filesystem::path(data) / "iwls" / file, *this / file);
  std::filesystem::copy(source_folder() / "bench/records/iwls-ex74.aig", *this / "r.aig");
  const auto comparison = [&](const std::string& table) {
    return run("berkeley-abc -c 'read_truth -xf " + table + "; strash; cec -n r.aig'");
  };
  CHECK_THAT(comparison("ex74.truth"), mentions("Networks are equivalent"));
  CHECK_THAT(comparison("ex72.truth"), mentions("NOT EQUIVALENT"));
  CHECK(std::stoi(run("head -1 r.aig | cut -d' ' -f6")) <
        std::stoi(run("grep ex74 best_known.tsv | cut -f5")));
}

}  // namespace
}  // namespace brood::test
