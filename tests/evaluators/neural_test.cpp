#include <algorithm>
#include <cmath>

#include <brood/detail/neurons.hpp>

#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/networks.hpp"

namespace brood::test {
namespace {

struct NetworkTrial {
  Networks space;
  std::size_t networks = 3;
  std::size_t sequences = 37;
  std::size_t steps = 1;
  Words genomes = random_networks(space, networks);
  std::vector<float> inputs = random_inputs(sequences * steps * space.inputs());

  std::vector<float> outputs_on(Context& context) const {
    std::vector<float> outputs(networks * sequences * steps * space.outputs());
    NetworkEvaluator(context, space).evaluate(genomes, inputs, outputs, steps);
    return outputs;
  }

  /// Relative to the largest output of the same step, or to 1.
  double worst_error(std::span<const float> outputs) const {
    double worst = 0;
    std::size_t compared = 0;
    for (std::size_t i = 0; i < networks * sequences; ++i) {
      ReferenceNetwork reference(space, rows(std::span(genomes), space.genes())[i / sequences]);
      for (std::size_t step = 0; step < steps; ++step) {
        const std::vector<double> wanted =
            reference.step(rows(std::span(inputs), space.inputs())[i % sequences * steps + step]);
        if (reference.on_edge()) break;
        double scale = 1;
        for (const double value : wanted) scale = std::max(scale, std::abs(value));
        const std::span got = rows(outputs, space.outputs())[i * steps + step];
        for (std::size_t k = 0; k < got.size(); ++k) {
          const double error = std::abs(got[k] - wanted[k]) / scale;
          worst = error <= worst ? worst : error;
        }
        ++compared;
      }
    }
    CHECK(compared > networks * sequences * steps / 2);
    return worst;
  }
};

TEST_CASE("Any graph of layers gives what the reference does, in the same bits on both devices",
          "[evaluators][device]") {
  const std::string description = random_description(Rng(GENERATE(range(0, briefly() ? 10 : 80))));
  INFO(description);
  const NetworkTrial trial{.space = parse_network(description), .steps = 2};
  const std::vector<float> outputs = trial.outputs_on(device());
  // Large byte weights magnify rounding from layer to layer.
  CHECK(trial.worst_error(outputs) < 5e-3);
  CHECK(outputs == trial.outputs_on(cpu()));
}

TEST_CASE("Each kind of weight meets each kind of value, at any width", "[evaluators][device]") {
  const char* values = GENERATE("identity", "step", "sign");
  const char* weights = GENERATE("float", "byte", "bit", "sign");
  const int width = GENERATE(1, 3, 32, 33, 101);
  const std::string description = fmt::format("{}:{}-7/{}", width, values, weights);
  INFO(description);
  const NetworkTrial trial{parse_network(description)};
  CHECK(trial.worst_error(trial.outputs_on(device())) < 1e-5);
}

TEST_CASE("Layers of whole numbers may have any width and several sources",
          "[evaluators][device]") {
  const std::string description =
      fmt::format("x=70:{0}-h={2}:{0}/{1}-y=45:tanh/{1},h~h/byte,x-y/sign",
                  GENERATE("step", "sign"), GENERATE("byte", "bit", "sign"), GENERATE(5, 290));
  INFO(description);
  const NetworkTrial trial{parse_network(description), 2, 35, 2};
  CHECK(trial.outputs_on(device()) == trial.outputs_on(cpu()));
}

TEST_CASE("Wide networks, and many cases, work too", "[evaluators][device]") {
  const NetworkTrial trial =
      GENERATE(NetworkTrial{parse_network("1024-1024-1025:relu-10"), 1, 3},
               NetworkTrial{parse_network("256:sign-256:sign/sign-300:step/byte-10/bit"), 2, 33},
               NetworkTrial{parse_network("2-3-1"), 1, 20'011},
               NetworkTrial{parse_network("2-h=3-1,h~h"), 5003, 1, 3});
  CHECK(trial.worst_error(trial.outputs_on(device())) < 1e-4);
}

TEST_CASE("Every instruction set gives the same bits", "[evaluators]") {
  const NetworkTrial trial{
      .space = parse_network(random_description(Rng(GENERATE(range(100, 130))))), .steps = 2};
  const std::vector<float> widest = trial.outputs_on(cpu());
  for (const char* level : {"baseline", "avx2"}) {
    const SimdLimit limit(level);
    CHECK(trial.outputs_on(cpu()) == widest);
  }
}

TEST_CASE("Activations are right at the extremes", "[evaluators][device]") {
  constexpr float kEndless = std::numeric_limits<float>::infinity();
  const auto outputs_of = [](const std::string& activation) {
    const Networks space = parse_network("1:" + activation + "-1");
    Words genome(space.genes());
    space.links()[0].matrix.set(genome, 0, 0, 1);
    std::vector<float> outputs(6);
    NetworkEvaluator(device(), space)
        .evaluate(genome, std::vector{-kEndless, -1e30F, -0.F, 0.F, 1e-40F, 1e30F}, outputs);
    return outputs;
  };
  CHECK(outputs_of("step") == std::vector<float>{0, 0, 0, 0, 1, 1});
  CHECK(outputs_of("sign") == std::vector<float>{-1, -1, -1, -1, 1, 1});
  CHECK(outputs_of("relu") == std::vector<float>{0, 0, 0, 0, 1e-40F, 1e30F});
  CHECK(outputs_of("tanh") == std::vector<float>{-1, -1, 0, 0, 1e-40F, 1});
  CHECK(outputs_of("sigmoid") == std::vector<float>{0, 0, 0.5, 0.5, 0.5, 1});
}

TEST_CASE("tanh is within 4e-7, and never beyond 1", "[evaluators]") {
  double worst = 0;
  float largest = 0;
  for (int i = -1'000'000; i <= 1'000'000; ++i) {
    const float x = static_cast<float>(i) * 1e-5F;
    const float value = detail::tanh_of<detail::Scalar>(x);
    worst = std::max(worst, std::abs(value - std::tanh(double{x})));
    largest = std::max(largest, std::abs(value));
  }
  CHECK(worst < 4e-7);
  CHECK(largest == 1);
}

TEST_CASE("The arrays may be on the device", "[evaluators][device]") {
  const NetworkTrial trial{parse_network("5-9:sign/byte-2")};
  const Buffer<std::uint32_t> genomes(device(), trial.genomes);
  const Buffer<float> inputs(device(), trial.inputs);
  Buffer<float> outputs(device(), trial.networks * trial.sequences * 2);
  NetworkEvaluator evaluator(device(), trial.space);
  evaluator.evaluate(genomes.span(), inputs.span(), outputs.span());
  CHECK(outputs.download() == trial.outputs_on(cpu()));
}

TEST_CASE("The network evaluator refuses arrays that do not fit", "[evaluators]") {
  NetworkEvaluator evaluator(cpu(), parse_network("2-1"));
  const Words genome(3);
  std::vector<float> floats(4);
  CHECK_REFUSED("genomes", evaluator.evaluate(Words(4), floats, floats));
  CHECK_REFUSED("whole cases", evaluator.evaluate(genome, std::vector<float>(3), floats));
  CHECK_REFUSED("whole sequences", evaluator.evaluate(genome, floats, floats, 3));
  CHECK_REFUSED("outputs", evaluator.evaluate(genome, floats, floats));
  CHECK_REFUSED("2 to 32 layers", NetworkEvaluator(cpu(), Networks()));
}

}  // namespace
}  // namespace brood::test
