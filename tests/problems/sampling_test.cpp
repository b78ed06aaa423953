#include <fmt/format.h>

#include <map>
#include <set>

#include "problems/src/boolean/sampler.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/tables.hpp"

namespace brood::test {
namespace {

using detail::CaseTables;
using detail::Cover;
using detail::Sampler;

/// With two outputs. Where the type lists OFF cases, the first input keeps the rows consistent.
Cover random_pla(std::string_view type, std::uint32_t inputs, std::size_t rows, double dashes) {
  Rng rng(rows);
  std::string text = fmt::format(".i {}\n.o 2\n.type {}\n", inputs, type);
  while (rows-- > 0) {
    const char side = rng.chance(0.5) ? '1' : '0';
    text += side;
    for (std::uint32_t i = 1; i < inputs; ++i)
      text += rng.chance(dashes) ? '-' : "01"[rng.below(2)];
    for (int output = 0; output < 2; ++output) text += rng.chance(0.7) ? side : "-~"[rng.below(2)];
    text += '\n';
  }
  return detail::parse_pla(text, "random.pla");
}

/// Checks every label against the cubes, and counts each kind.
std::map<char, std::size_t> check_labels(const Cover& table, const BooleanCases& cases) {
  const HostCases host(device(), cases);
  std::map<char, std::size_t> counts;
  std::string found;
  std::string expected;
  for (std::size_t part = 0; part < cases.tables; ++part) {
    for (std::uint32_t index = 0; index < cases.row_words() * 32; ++index) {
      for (std::uint32_t output = 0; output < cases.outputs; ++output) {
        found += host.label(part, index, output);
        expected += index < cases.count ? value_of(table, output, host.inputs(part, index)) : '-';
        ++counts[found.back()];
      }
    }
  }
  CHECK((found == expected));
  return counts;
}

std::map<char, std::size_t> check_sample(const Cover& table, std::uint32_t count,
                                         std::size_t tables = 1) {
  const auto draw = [&](Context& context) {
    CaseTables cases(context, table.input_count(), table.output_count(), count, tables);
    Sampler(context, table).draw(cases.view(), Streams(1));
    return cases;
  };
  const CaseTables cases = draw(device());
  CHECK(
      (HostCases(device(), cases.view()).words() == HostCases(cpu(), draw(cpu()).view()).words()));
  return check_labels(table, cases.view());
}

TEST_CASE("Enumerated cases spell their numbers", "[problems][device]") {
  const CaseTables cases(device(), 20, 1, 300);
  detail::enumerate_cases(device(), cases.view(), 0xABCE0);
  const HostCases host(device(), cases.view());
  for (std::uint32_t index = 0; index < 300; ++index)
    REQUIRE(host.inputs(0, index) == bits_of(0xABCE0 + index, 20));
}

TEST_CASE("Labels are what the cubes say, for every type of table", "[problems][device]") {
  const std::string type = GENERATE("f", "fd", "fr", "fdr");
  INFO(type);
  SECTION("a few cubes") { check_sample(random_pla(type, 9, 20, 0.6), 333, 3); }
  SECTION("so many that the table is expanded") {
    check_sample(random_pla(type, 13, 1500, 0.1), 333, 2);
  }
  SECTION("many in a table of less than a word") { check_sample(random_pla(type, 3, 1500, 0), 8); }
  SECTION("many in a wide table") { check_sample(random_pla(type, 60, 1500, 0.8), 100); }
}

TEST_CASE("Multiplexers and parity are labelled at every width", "[problems][device]") {
  for (const std::uint32_t address_bits : {1, 3, 5, 8})
    check_sample(detail::multiplexer_table(address_bits), 333, 2);
  for (const std::uint32_t bits : {1, 11, 400}) check_sample(detail::even_parity_table(bits), 33);
}

TEST_CASE("A sample of a wide table finds both ON and OFF cases", "[problems][device]") {
  constexpr std::uint32_t kInputs = 100;
  constexpr std::uint32_t kCases = 1000;
  const std::string head = fmt::format(".i {}\n.o 1\n", kInputs);
  std::string any;
  for (std::uint32_t i = 0; i < kInputs; ++i)
    any += std::string(kInputs, '-').replace(i, 1, "1") + " 1\n";

  for (const Cover& table :
       {detail::parse_pla(head + std::string(kInputs, '1') + " 1\n", "and.pla"),
        detail::parse_pla(head + any, "or.pla"), random_pla("fr", kInputs, 30, 0.1)}) {
    auto counts = check_sample(table, kCases);
    CHECK(counts['1'] > kCases / 10);
    CHECK(counts['0'] > kCases / 10);
  }
}

TEST_CASE("A constant table can be sampled", "[problems][device]") {
  const std::string everything = ".i 40\n.o 1\n" + std::string(40, '-');
  for (const char value : {'0', '1'}) {
    CHECK(check_sample(detail::parse_pla(everything + value, "constant.pla"), 64)[value] == 64);
  }
}

TEST_CASE("Uniform cases repeat neither within a table nor between tables", "[problems][device]") {
  constexpr std::uint32_t kCases = 300;
  const CaseTables cases(device(), 70, 1, kCases, 2);
  std::set<Bools> seen;
  for (const std::size_t first_table : {0, 2}) {
    detail::draw_uniform(device(), cases.view(), Streams(1), first_table);
    const HostCases host(device(), cases.view());
    for (std::uint32_t index = 0; index < 2 * kCases; ++index)
      seen.insert(host.inputs(index % 2, index / 2));
  }
  CHECK(seen.size() == 4 * kCases);
}

}  // namespace
}  // namespace brood::test
