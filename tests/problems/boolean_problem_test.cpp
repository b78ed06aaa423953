#include "problems/src/boolean/case_plan.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/sandbox.hpp"
#include "support/tables.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

TEST_CASE("Fitness is the share of the bits that matter which a program gets right",
          "[problems][device]") {
  const Sandbox sandbox;
  const auto file = sandbox.write("t.pla", ".i 6\n.o 2\n11---- 1-\n0-1-0- 11\n--0--1 -1\n");
  const detail::Cover table = detail::read_truth_table(file);
  Search search(device(), registry(), "circuit",
                {{"table", file.string()}, {"population", "33"}, {"adfs", "2"}, {"sample", "64"}});
  search.run(generations(1));

  const Population& population = search.population();
  const auto space = population.layout().space.as<Programs>();
  const auto fitness = download(device(), population.fitness().flat());
  double operations = 0;
  for (std::size_t i = 0; i < population.size(); ++i) {
    const Genome genome = download(device(), population.genomes<Node>()[i]);
    double right = 0;
    double cared = 0;
    for (std::uint32_t output = 0; output < 2; ++output) {
      for (std::uint32_t number = 0; number < 64; ++number) {
        const Bools inputs = bits_of(number, 6);
        const char target = value_of(table, output, inputs);
        cared += target != '-' ? 1 : 0;
        right += target == (run_program(space, genome, inputs)[output] ? '1' : '0') ? 1 : 0;
        operations += static_cast<double>(cost_of(space, genome, space.adfs + output));
      }
    }
    CHECK(fitness[i] == right / cared);
  }
  CHECK(search.problem().counters().work.at("gp_ops") == operations);
}

TEST_CASE("Boolean GP gives the same bits on any device, on any threads and across a resume",
          "[problems][device]") {
  Settings settings =
      GENERATE(Settings{{"bits", "11"}, {"adfs", "2"}, {"functions", "nand,xor,not,if"}},
               Settings{{"bits", "11"}, {"selection", "lexicase"}, {"sample", "333"}},
               Settings{{"bits", "37"}, {"sample", "33"}, {"sampling", "generation"}},
               Settings{{"bits", "37"},
                        {"sample", "500"},
                        {"sampling", "tournament"},
                        {"selection", "tournament"},
                        {"tournament-size", "4"}},
               Settings{{"bits", "37"}, {"sample", "256"}, {"hard-cases", "0.5"}},
               // On so few cases some program is always perfect, and is refuted.
               Settings{{"bits", "70"}, {"sample", "3"}});
  settings.insert({{"population", "203"}, {"max-size", "127"}});
  Search whole(device(), registry(), "multiplexer", settings);
  whole.run(generations(8));

  Archive archive;
  std::uint64_t reached = 0;
  for (const int threads : {1, 7}) {
    Context context("cpu", threads);
    Search part(context, registry(), "multiplexer", settings);
    if (reached > 0) part.load(archive);
    part.run(generations(reached += 3));
    part.save(archive);
  }
  Search resumed(device(), registry(), "multiplexer", settings);
  resumed.load(archive);
  resumed.run(generations(8));
  CHECK(resumed.population().digest() == whole.population().digest());
  CHECK(resumed.champion()->digest() == whole.champion()->digest());
}

TEST_CASE("A sample shrinks as the champion's lead grows, and hard cases come last", "[problems]") {
  detail::CasePlan plan{
      .inputs = 264, .sampled = true, .hard_share = 0.25, .hard_lifetime = 10, .hard_waits = true};
  plan.size_by_inputs();
  detail::Standing standing;
  const auto after = [&](double accuracy, int count = 1) {
    for (int i = 0; i < count; ++i) standing = plan.after(standing, accuracy);
    return std::pair(plan.count_at(standing), plan.holds_hard_cases(standing));
  };
  CHECK(after(0.55) == std::pair(65'536U, false));
  CHECK(after(0.68) == std::pair(32'768U, false));
  CHECK(after(0.89) == std::pair(16'384U, false));
  // A stall brings them for two lifetimes.
  CHECK(after(0.89, 5).second);
  CHECK(!after(0.89, 20).second);
  CHECK(after(0.91).second);
  // The first is what hard cases do to a sample, and the second is a search that has lost ground.
  CHECK(after(0.7).second);
  CHECK(!after(0.6).second);
}

TEST_CASE("A sample that follows the search is counted, and resumed, at its size",
          "[problems][device]") {
  const Sandbox sandbox;
  // One input is right on 7 cases in 8.
  const std::string rest(297, '-');
  const auto file = sandbox.write("t.pla", ".i 300\n.o 1\n1--" + rest + " 1\n-11" + rest + " 1\n");
  const Settings settings{
      {"table", file.string()}, {"genome", "tree"}, {"population", "1500"}, {"max-size", "1"}};
  Search search(device(), registry(), "circuit", settings);
  const auto operations_in = [](Search& own, std::uint64_t generation) {
    const double before = own.problem().counters().work.at("gp_ops");
    own.run(generations(generation));
    return own.problem().counters().work.at("gp_ops") - before;
  };
  CHECK(operations_in(search, 1) == 1500 * 65'536);
  Archive archive;
  search.save(archive);
  Search resumed(device(), registry(), "circuit", settings);
  resumed.load(archive);
  CHECK(operations_in(search, 2) == 1500 * 32'768);
  CHECK(operations_in(resumed, 2) == 1500 * 32'768);
  CHECK(resumed.population().digest() == search.population().digest());
}

TEST_CASE("A search solves the 6-multiplexer, on all cases or on samples",
          "[problems][device][large]") {
  const char* sample = GENERATE("64", "32");
  Search search(device(), registry(), "multiplexer",
                {{"bits", "6"}, {"population", "2000"}, {"sample", sample}});
  REQUIRE(search.run({.generations = 5000}) == StopReason::solved);
  const Population& champion = *search.champion();
  const Genome genome = download(device(), champion.genomes<Node>()[0]);
  for (std::uint32_t number = 0; number < 64; ++number) {
    const Bools inputs = bits_of(number, 6);
    CHECK(run_program(champion.layout().space.as<Programs>(), genome, inputs) ==
          Bools{inputs[2 + number % 4]});
  }
}

TEST_CASE("A constant table gets a constant circuit, and no NaN", "[problems][device]") {
  const Sandbox sandbox;
  const std::string value = GENERATE("0", "1");
  const auto file = sandbox.write("t.pla", ".i 2\n.o 1\n-- " + value);
  Search search(device(), registry(), "circuit",
                {{"table", file.string()}, {"genome", "tree"}, {"population", "200"}});
  CHECK(search.run({.generations = 1000}) == StopReason::solved);
  CHECK(search.progress().latest.invalid == 0);
}

TEST_CASE("A table on which nothing matters is refused, and one on which a case does is not",
          "[problems][device]") {
  const Sandbox sandbox;
  const std::size_t inputs = GENERATE(2, 20, 40);
  const auto start = [&](const std::string& rows) {
    const auto file = sandbox.write("t.pla", ".o 1\n.i " + std::to_string(inputs) + "\n" + rows);
    Search(device(), registry(), "circuit", {{"table", file.string()}, {"population", "9"}});
  };
  const std::string rest(inputs - 1, '-');
  const std::vector<std::string> tables{
      ".type fr\n.p 0\n", "-" + rest + " -\n", ".type fr\n1" + rest + " ~\n",
      "0" + rest + " -\n1" + rest + " -\n1" + rest + " 1\n",
      ".type fdr\n1" + rest + " -\n" + std::string(inputs, '1') + " 1\n"};
  for (const std::string& rows : tables) CHECK_REFUSED("nothing to get right", start(rows));
  std::string all_but_one;
  for (std::size_t i = 0; i < inputs; ++i) all_but_one += std::string(rest).insert(i, "0") + " -\n";
  CHECK_NOTHROW(start(all_but_one));
}

TEST_CASE("A sample for each tournament needs tournaments", "[problems]") {
  CHECK_REFUSED("--selection tournament",
                Search(cpu(), registry(), "multiplexer",
                       {{"bits", "37"}, {"sampling", "tournament"}, {"selection", "rank"}}));
}

}  // namespace
}  // namespace brood::test
