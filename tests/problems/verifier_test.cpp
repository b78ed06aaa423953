// What "solved" means.
#include <set>

#include "problems/src/boolean/verifier.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/programs.hpp"
#include "support/tables.hpp"
#include "support/toy.hpp"

namespace brood::test {
namespace {

using detail::Cover;

Tree multiplexer(std::uint32_t address_bits, std::uint32_t bit = 0, std::uint32_t line = 0) {
  if (bit == address_bits) return input(address_bits + line);
  return join(gates::kIf, {input(bit), multiplexer(address_bits, bit + 1, line | 1U << bit),
                           multiplexer(address_bits, bit + 1, line)});
}

/// `tree` with its answer turned round wherever the first inputs are `flaw`.
Tree wrong_on(const Bools& flaw, const Tree& tree) {
  const auto literal = [&](std::uint32_t i) {
    return flaw[i] ? input(i) : join(gates::kNot, {input(i)});
  };
  Tree matches = literal(0);
  for (std::uint32_t i = 1; i < flaw.size(); ++i)
    matches = join(gates::kAnd, {matches, literal(i)});
  return join(gates::kXor, {tree, matches});
}

std::optional<Bools> refute(Context& context, const Cover& table, const std::vector<Tree>& outputs,
                            const ShouldStop& stop = {}) {
  Programs space = full_space(table.input_count(), table.output_count());
  space.max_size = 1023;
  const detail::Sampler sampler(context, table);
  const Buffer<Node> genome(context, assemble(space, outputs));
  return detail::Verifier(context, space, table, sampler).refute(genome.span(), stop);
}

detail::ErrorCounts count_errors(const Cover& table, const std::vector<Tree>& outputs,
                                 const ShouldStop& hurry = {}) {
  Programs space = full_space(table.input_count(), table.output_count());
  space.max_size = 1023;
  const detail::Sampler sampler(device(), table);
  const Buffer<Node> genome(device(), assemble(space, outputs));
  return detail::Verifier(device(), space, table, sampler).count(genome.span(), Streams(1), hurry);
}

TEST_CASE("The cases that a wide table lists are counted exactly, once each",
          "[problems][device]") {
  const std::uint32_t inputs = GENERATE(19U, 70U);
  Rng rng(inputs);
  std::string text = ".type fdr\n.o 2\n.i " + std::to_string(inputs) + "\n11" +
                     std::string(inputs - 2, '-') + " ~-\n";
  std::set<Bools> listed;
  for (int row = 0; row < 150; ++row) {
    Bools bits = random_bits(rng, inputs);
    std::string cube;
    for (const bool bit : bits) cube += bit ? '1' : '0';
    const std::string outputs{bits[4] ? '1' : '0', "01-~"[rng.below(4)], '\n'};
    text += cube + outputs;
    listed.insert(bits);
    if (row % 3 != 0) continue;
    cube[7] = '-';
    text += cube + outputs;
    bits[7].flip();
    listed.insert(bits);
  }
  const Cover table = detail::parse_pla(text, "t.pla");

  detail::ErrorCounts expected;
  for (const Bools& bits : listed) {
    const std::uint64_t before = expected.wrong_bits;
    for (std::uint32_t output = 0; output < 2; ++output) {
      const char value = value_of(table, output, bits);
      expected.bits += value != '-' ? 1 : 0;
      expected.wrong_bits += value == (bits[2 + output] ? '0' : '1') ? 1 : 0;
    }
    expected.wrong_cases += expected.wrong_bits > before ? 1 : 0;
  }
  const detail::ErrorCounts counts = count_errors(table, {input(2), input(3)});
  CHECK(counts.basis == detail::ErrorCounts::Basis::every_case);
  CHECK(counts.cases == listed.size());
  CHECK(counts.wrong_cases == expected.wrong_cases);
  CHECK(counts.bits == expected.bits);
  CHECK(counts.wrong_bits == expected.wrong_bits);
  CHECK(listed.contains(refute(device(), table, {input(2), input(3)}).value()));
}

TEST_CASE("Errors are counted on every case up to 24 inputs, and estimated beyond",
          "[problems][device]") {
  const auto census_for = [](std::uint32_t address_bits, std::size_t flaw) {
    return count_errors(detail::multiplexer_table(address_bits),
                        {wrong_on(Bools(flaw, true), multiplexer(address_bits))});
  };
  CHECK(census_for(4, 20).shortfall() == "wrong on 1 of 1048576 cases");
  CHECK_THAT(census_for(5, 2).shortfall(),
             mentions("131072 sampled cases, which is only an estimate"));
  CHECK(census_for(5, 37).shortfall() == "not proved, though right on 131072 sampled cases");
  CHECK(!census_for(5, 37).solved());
}

TEST_CASE("A count that is due stays exact if it is quick, and else rests on a sample",
          "[problems][device]") {
  const auto due = [] { return true; };
  CHECK(count_errors(detail::multiplexer_table(4), {input(0)}, due).cases == 1U << 20U);

  std::string text = ".i 24\n.o 1\n";
  for (int row = 0; row < 5000; ++row) text += "1" + std::string(23, '-') + "1\n";
  const detail::ErrorCounts counts =
      count_errors(detail::parse_pla(text, "t.pla"), {input(0)}, due);
  CHECK(counts.basis == detail::ErrorCounts::Basis::sample);
  CHECK(counts.cases > 0);
  CHECK(!counts.solved());
}

TEST_CASE("A table that lists where it is OFF is ON elsewhere", "[problems][device]") {
  const std::size_t inputs = GENERATE(6, 40);
  const Cover table = detail::parse_pla(
      ".type r\n.o 1\n.i " + std::to_string(inputs) + "\n0" + std::string(inputs - 1, '-') + "0",
      "t.pla");
  CHECK(!refute(device(), table, {input(0)}));
  CHECK(refute(device(), table, {join(gates::kNot, {input(0)})}));
  CHECK(count_errors(table, {input(0)}).wrong_cases == 0);
}

TEST_CASE("A right multiplexer is proved, up to 264 bits", "[problems][device]") {
  const std::uint32_t address_bits = GENERATE(1U, 3U, 4U, 5U, 8U);
  CHECK(!refute(device(), detail::multiplexer_table(address_bits), {multiplexer(address_bits)}));
}

TEST_CASE("A program that is wrong on one input is refuted with it, up to 2^37",
          "[problems][device]") {
  const std::uint32_t address_bits = GENERATE(1U, 3U, 4U, 5U);
  const Cover table = detail::multiplexer_table(address_bits);
  const std::uint32_t inputs = table.input_count();
  Rng rng(1);
  for (const Bools& flaw : {Bools(inputs, false), Bools(inputs, true), random_bits(rng, inputs)}) {
    CHECK(refute(device(), table, {wrong_on(flaw, multiplexer(address_bits))}).value() == flaw);
  }
}

TEST_CASE("Of many counterexamples, every device gives the same", "[problems][device]") {
  const std::uint32_t address_bits = GENERATE(3U, 4U, 5U);
  const Cover table = detail::multiplexer_table(address_bits);
  const Bools flaw{true, false, true, true, false, true};
  const Tree tree = wrong_on(flaw, multiplexer(address_bits));
  const Bools found = refute(device(), table, {tree}).value();
  CHECK(Bools(found.begin(), found.begin() + 6) == flaw);
  CHECK(found == refute(cpu(), table, {tree}).value());
}

TEST_CASE("A proof covers every output, and overlooks what does not matter", "[problems][device]") {
  const std::size_t inputs = GENERATE(6, 40);
  const std::string rest(inputs - 2, '-');
  const std::string rows = GENERATE(as<std::string>(), "fd", "fr") + "\n11" + rest + "11\n10" +
                           rest + "1-\n0-" + rest + "00\n";
  const Cover table =
      detail::parse_pla(".o 2\n.i " + std::to_string(inputs) + "\n.type " + rows, "t.pla");
  CHECK(!refute(device(), table, {input(0), input(0)}));
  CHECK(!refute(device(), table, {input(0), join(gates::kAnd, {input(0), input(1)})}));
  const Bools flaw(inputs, true);
  CHECK(refute(device(), table, {input(0), wrong_on(flaw, input(0))}).value() == flaw);
}

TEST_CASE("Parity is proved too, narrow or wide", "[problems][device]") {
  const std::uint32_t bits = GENERATE(3U, 19U, 30U);
  Tree odd = input(0);
  for (std::uint32_t i = 1; i < bits; ++i) odd = join(gates::kXor, {input(i), odd});
  CHECK(!refute(device(), detail::even_parity_table(bits), {join(gates::kNot, {odd})}));
  CHECK(refute(device(), detail::even_parity_table(bits), {odd}));
}

TEST_CASE("A proof that is interrupted proves nothing", "[problems][device]") {
  const std::uint32_t address_bits = GENERATE(4U, 8U);
  CHECK_THROWS_AS(refute(device(), detail::multiplexer_table(address_bits),
                         {multiplexer(address_bits)}, [] { return true; }),
                  Interrupted);
}

Settings with_room_for_tree(Settings settings) {
  settings.insert({{"bits", "37"},
                   {"functions", "and,xor,not,if"},
                   {"adfs", "0"},
                   {"max-size", "511"},
                   {"max-depth", "64"},
                   {"sample", "256"}});
  return settings;
}

/// The 37-multiplexer, and three copies of one program for it.
struct Trial {
  Trial(const Tree& tree, const Settings& settings)
      : assembly(device(), registry(), with_room_for_tree(settings)),
        problem(assembly.make<Problem>(name)) {
    const Task task = problem.setup(device(), assembly);
    programs =
        Population(device(), {.space = task.space, .cohort = task.scores_cohorts ? 1U : 0U}, 3);
    for (std::size_t i = 0; i < programs.size(); ++i) {
      copy(device(), programs.genomes<Node>()[i], assemble(task.space.as<Programs>(), {tree}));
    }
    problem.reserve(programs);
  }

  std::vector<double> score(std::uint64_t generation) {
    problem.evaluate(programs, {1, generation});
    return download(device(), programs.fitness().flat());
  }

  std::string name = "multiplexer";
  Assembly assembly;
  Problem& problem;
  Population programs;
};

TEST_CASE("A counterexample joins every later sample, across a checkpoint too",
          "[problems][device]") {
  const Settings sampling{{"sampling", GENERATE("generation", "tournament")}};
  Rng rng(2);
  const Tree flawed = wrong_on(random_bits(rng, 37), multiplexer(5));
  Trial trial(flawed, sampling);
  REQUIRE(trial.score(1) == std::vector(3, 1.0));
  CHECK(!trial.problem.assess(trial.programs, {}).solved);
  const auto evidence = [&](const ShouldStop& out_of_time) {
    return trial.problem
        .assess(trial.programs, {.step = {}, .afresh = true, .out_of_time = out_of_time})
        .evidence;
  };
  CHECK_THAT(evidence({}), mentions("wrong on at least one case"));
  CHECK_THAT(evidence([] { return true; }), mentions("not proved"));
  CHECK(!trial.problem.review(trial.programs, {1, 1}, {}));

  Archive archive;
  trial.problem.save(archive);
  Trial resumed(flawed, sampling);
  resumed.problem.load(archive);
  for (const std::uint64_t generation : {2, 3}) {
    for (const double fitness : trial.score(generation)) CHECK(fitness < 1);
    for (const double fitness : resumed.score(generation)) CHECK(fitness < 1);
  }
}

TEST_CASE("Cases that the champion misses stay in the sample for their lifetime",
          "[problems][device]") {
  const auto final_fitness = [](const char* share, const char* lifetime) {
    Trial trial(wrong_on(Bools(5, true), multiplexer(5)), {{"sampling", "generation"},
                                                           {"sample", "2048"},
                                                           {"hard-cases", share},
                                                           {"hard-case-lifetime", lifetime}});
    for (std::uint64_t generation = 1; generation < 30; ++generation) {
      CHECK(!trial.problem.follow(trial.programs, trial.score(generation).front()));
    }
    return trial.score(30).front();
  };
  // The program is wrong on one case in 32, so such cases come to fill 60% of their half.
  CHECK(std::abs(final_fitness("0.5", "1e9") - 0.68) < 0.05);
  CHECK(final_fitness("0.5", "1") > 0.94);
  CHECK(final_fitness("0", "1e9") > 0.94);
}

TEST_CASE("A right program passes its review", "[problems][device]") {
  Trial trial(multiplexer(5), {});
  REQUIRE(trial.score(1) == std::vector(3, 1.0));
  CHECK(trial.problem.review(trial.programs, {1, 1}, {}));
}

}  // namespace
}  // namespace brood::test
