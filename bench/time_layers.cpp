// time_layers DEVICE NETWORK NETWORKS CASES: how long the evaluator takes on random weights and
// inputs that are on the device already. Prints JSON.
#include <algorithm>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <brood/evaluators/neural.hpp>
#include <brood/rng.hpp>

namespace {

std::vector<std::uint32_t> random_genome(const brood::Networks& space, brood::Rng& rng) {
  std::vector<std::uint32_t> genome(space.genes());
  for (const brood::Networks::Link& link : space.links()) {
    for (std::uint32_t i = 0; i < link.matrix.inputs * link.matrix.neurons; ++i) {
      link.matrix.set(genome, i / link.matrix.neurons, i % link.matrix.neurons, rng.normal() / 16);
    }
  }
  return genome;
}

void measure(brood::Context& context, const brood::Networks& space, std::size_t networks,
             std::size_t cases) {
  brood::Rng rng(1);
  // The time does not depend on the weights, so each network has its own copy of the same ones.
  const std::vector<std::uint32_t> genome = random_genome(space, rng);
  brood::Buffer<std::uint32_t> genomes(context, networks * space.genes());
  for (std::size_t i = 0; i < networks; ++i) {
    brood::copy(context, brood::rows(genomes.span(), space.genes())[i], genome);
  }
  std::vector<float> values(cases * space.inputs());
  for (float& value : values) value = rng.normal();
  const brood::Buffer<float> inputs(context, values);
  brood::Buffer<float> outputs(context, networks * cases * space.outputs());

  brood::NetworkEvaluator evaluator(context, space);
  std::vector<double> seconds(6);
  for (double& taken : seconds) {
    const auto start = std::chrono::steady_clock::now();
    evaluator.evaluate(genomes.span(), inputs.span(), outputs.span());
    context.synchronize();
    taken = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin() + 1, seconds.end());  // The first is a warm-up.

  std::size_t words = 0;
  for (const brood::Networks::Link& link : space.links()) words += link.matrix.words();
  std::cout << R"({"seconds": )" << seconds[3] << R"(, "weight_bytes": )"
            << networks * words * sizeof(std::uint32_t) << "}\n";
}

}  // namespace

int main(int argc, char** argv) {
  try {
    if (argc != 5) throw brood::InputError("usage: time_layers DEVICE NETWORK NETWORKS CASES");
    brood::Context context(argv[1]);
    measure(context, brood::parse_network(argv[2]), std::stoul(argv[3]), std::stoul(argv[4]));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
