// Hill climbing over the weights of a sign network, with Brood's evaluator and nothing of its
// evolution. Each step tries a batch of neighbours, and moves to the best.
#include <algorithm>
#include <bit>
#include <iostream>
#include <random>
#include <vector>

#include <brood/evaluators/neural.hpp>

namespace {

constexpr std::size_t kBits = 4;
constexpr std::size_t kCases = 1U << kBits;

/// Gives one weight or threshold a new value.
void change(const brood::Networks& space, std::span<std::uint32_t> genome, std::mt19937& random) {
  const brood::Networks::Link& link = space.links()[random() % space.link_count];
  const brood::WeightMatrix& matrix =
      random() % 4 == 0 ? space.layers()[link.to].thresholds : link.matrix;
  const auto input = static_cast<std::uint32_t>(random() % matrix.inputs);
  const auto neuron = static_cast<std::uint32_t>(random() % matrix.neurons);
  matrix.set(genome, input, neuron, std::uniform_real_distribution<float>(-4, 4)(random));
}

/// The task is to tell whether an odd number of bits are set.
int count_errors(std::span<const float> outputs) {
  int errors = 0;
  for (std::size_t number = 0; number < kCases; ++number) {
    errors += (outputs[number] > 0) == (std::popcount(number) % 2 == 1) ? 0 : 1;
  }
  return errors;
}

int climb() {
  constexpr std::size_t kNeighbours = 256;
  brood::Context context;
  const brood::Networks space = brood::parse_network("4:sign-24:sign/byte-1/byte");
  brood::NetworkEvaluator evaluator(context, space);

  std::vector<float> inputs;
  for (std::size_t number = 0; number < kCases; ++number) {
    for (std::size_t bit = 0; bit < kBits; ++bit)
      inputs.push_back(static_cast<float>(number >> bit & 1U));
  }
  std::vector<std::uint32_t> current(space.genes());
  std::vector<std::uint32_t> batch(kNeighbours * space.genes());
  const brood::Rows<std::uint32_t> neighbours = brood::rows(std::span(batch), space.genes());
  std::mt19937 random(1);

  for (int step = 1; step <= 10'000; ++step) {
    for (std::size_t i = 0; i < kNeighbours; ++i) {
      std::ranges::copy(current, neighbours[i].begin());
      for (int changes = 0; changes < 3; ++changes) change(space, neighbours[i], random);
    }
    std::vector<float> outputs(kNeighbours * kCases);
    evaluator.evaluate(batch, inputs, outputs);

    std::vector<int> errors(kNeighbours);
    for (std::size_t i = 0; i < kNeighbours; ++i) {
      errors[i] = count_errors(brood::rows(std::span(outputs), kCases)[i]);
    }
    const auto best = std::ranges::min_element(errors);
    std::ranges::copy(neighbours[best - errors.begin()], current.begin());
    if (*best > 0) continue;
    std::cout << "solved in " << step << " steps on " << context.device() << '\n';
    return 0;
  }
  std::cout << "not solved\n";
  return 1;
}

}  // namespace

int main() {
  try {
    return climb();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
