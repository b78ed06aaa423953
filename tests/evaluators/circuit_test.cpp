#include <brood/evaluators/circuit.hpp>

#include "support/catch.hpp"
#include "support/circuits.hpp"
#include "support/environment.hpp"

namespace brood::test {
namespace {

TEST_CASE("Circuits are scored as simulating a gate at a time scores them",
          "[evaluators][device]") {
  const std::uint32_t count = GENERATE(1, 33, 2048, 4200);
  const Circuits space{9, 3, 60, true};
  Rng rng(count);
  std::vector<Netlist> circuits;
  for (const std::uint32_t gates : {0, 1, 20, 50})
    circuits.push_back(random_circuit(rng, 9, 3, gates, true));
  circuits[0].outputs[1] = Netlist::kTrue;

  BooleanTable table(space.inputs, space.outputs, count);
  const std::size_t words = table.cases().used_words();
  std::vector<std::uint32_t> errors(circuits.size());
  std::vector<std::uint32_t> misses(circuits.size() * space.outputs * words);
  for (std::uint32_t c = 0; c < count; ++c) {
    std::vector<bool> inputs;
    for (std::uint32_t i = 0; i < space.inputs; ++i)
      table.set_input(c, i, inputs.emplace_back(rng.chance(0.5)));
    const std::uint32_t output = rng.below(space.outputs);
    const bool target = rng.chance(0.5);
    table.set_target(c, output, target);
    for (std::size_t k = 0; k < circuits.size(); ++k) {
      if (outputs_on(circuits[k], inputs)[output] == target) continue;
      ++errors[k];
      misses[(k * space.outputs + output) * words + c / 32] |= 1U << c % 32;
    }
  }
  std::vector<Circuits::Gene> genomes;
  std::vector<std::uint32_t> depths;
  for (const Netlist& circuit : circuits) {
    std::ranges::copy(space.encode(circuit), std::back_inserter(genomes));
    depths.push_back(circuit.depth());
  }

  std::vector<std::uint32_t> found_errors(errors.size(), 7);
  std::vector<std::uint32_t> found_misses(misses.size(), 7);
  Buffer<std::uint32_t> found_depths(device(), depths.size());
  CircuitEvaluator evaluator(device(), space);
  evaluator.evaluate(genomes, table.cases(), {found_errors, found_misses}, found_depths.span());
  CHECK(found_errors == errors);
  CHECK(found_misses == misses);
  CHECK(found_depths.download() == depths);
  CHECK_REFUSED("one genome",
                evaluator.evaluate(std::span(genomes).subspan(1), table.cases(), {found_errors}));
  CHECK_REFUSED("differ",
                evaluator.evaluate(genomes, BooleanTable(8, 3, 1).cases(), {found_errors}));
}

}  // namespace
}  // namespace brood::test
