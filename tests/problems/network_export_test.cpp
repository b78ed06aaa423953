// Exports compute what the evaluator does.
#include <cmath>
#include <sstream>

#include "problems/src/neural/network.hpp"
#include "support/catch.hpp"
#include "support/environment.hpp"
#include "support/networks.hpp"
#include "support/sandbox.hpp"

namespace brood::test {
namespace {

constexpr std::size_t kSteps = 3;
constexpr int kSamples = 25;

/// A random network, a sequence of inputs, and the evaluator's outputs.
struct Sample {
  explicit Sample(int seed) : description(random_description(Rng(seed))) {
    const Networks& space = model.space = parse_network(description);
    model.genome = random_networks(space, 1);
    std::vector<float> scaled = random_inputs(kSteps * space.inputs());
    for (std::size_t step = 0; step < kSteps; ++step) {
      inputs +=
          fmt::format("{:.9g}\n", fmt::join(rows(std::span(scaled), space.inputs())[step], " "));
    }
    detail::Signature& around = model.signature;
    if (seed % 2 == 0) {
      const std::vector<float> offsets = random_inputs(space.inputs(), 2);
      const std::vector<float> factors = random_inputs(space.inputs(), 3);
      around = {.offsets = {offsets.begin(), offsets.end()},
                .factors = {factors.begin(), factors.end()},
                .action = {.continuous = true, .limit = 2.5F}};
      for (std::size_t i = 0; i < scaled.size(); ++i) {
        const std::size_t k = i % space.inputs();
        scaled[i] = (scaled[i] - offsets[k]) * factors[k];
      }
    }
    outputs.resize(kSteps * space.outputs());
    NetworkEvaluator(cpu(), space).evaluate(model.genome, scaled, outputs, kSteps);
    for (float& output : outputs) {
      if (around.action.limit) output = std::clamp(output, -1.F, 1.F) * *around.action.limit;
    }
  }

  std::string description;
  detail::Network model;
  std::string inputs;
  std::vector<float> outputs;
};

std::vector<float> numbers_in(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<float>(stream), {}};
}

constexpr std::string_view kDriver = R"(
#include "network.c"
#include <stdio.h>
int main(void) {
  float inputs[BROOD_INPUTS], outputs[BROOD_OUTPUTS];
  for (;;) {
    for (int i = 0; i < BROOD_INPUTS; ++i) if (scanf("%f", &inputs[i]) != 1) return 0;
#ifdef BROOD_STATE
    static float state[BROOD_STATE];
    brood_network(inputs, outputs, state);
#else
    brood_network(inputs, outputs);
#endif
    for (int i = 0; i < BROOD_OUTPUTS; ++i) printf("%.9g\n", outputs[i]);
  }
}
)";

TEST_CASE_METHOD(Sandbox, "A network as C gives the evaluator's bits", "[tools]") {
  if (!can_run("cc")) return;
  const Sample sample(GENERATE(range(0, kSamples)));
  INFO(sample.description);
  CHECK_THAT(detail::network_as_c(sample.model), !mentions("#include"));
  write("network.c", detail::network_as_c(sample.model));
  write("main.c", kDriver);
  write("inputs", sample.inputs);
  run("cc -std=c99 -pedantic -Wall -Wextra -Werror -ffp-contract=off main.c");
  CHECK(numbers_in(run("./a.out < inputs")) == sample.outputs);
}

TEST_CASE_METHOD(Sandbox, "A network as ONNX gives the evaluator's outputs", "[tools]") {
  if (!can_import("onnx, onnxruntime")) return;
  std::vector<Sample> samples;
  std::string stems;
  for (int i = 0; i < kSamples; ++i) {
    const Sample& sample = samples.emplace_back(i);
    write(fmt::format("{}.onnx", i), detail::network_as_onnx(sample.model));
    write(fmt::format("{}.in", i), sample.inputs);
    stems += fmt::format(" {}", i);
  }
  run("python3 \"$BROOD_SOURCE_DIR/tests/judges/onnx_outputs.py\"" + stems);
  for (int i = 0; i < kSamples; ++i) {
    INFO(samples[i].description);
    const std::vector<float>& wanted = samples[i].outputs;
    const std::vector<float> outputs = numbers_in(read(fmt::format("{}.out", i)));
    REQUIRE(outputs.size() == wanted.size());
    for (std::size_t k = 0; k < wanted.size(); ++k) {
      REQUIRE(std::abs(outputs[k] - wanted[k]) <= 1e-3 * (1 + std::abs(wanted[k])));
    }
  }
}

TEST_CASE_METHOD(Sandbox, "A network as DOT has its layers and links", "[tools]") {
  if (!can_run("dot")) return;
  write("network.dot",
        detail::network_as_dot({parse_network("in=4-h=9:sign/byte-out=2,h~h,in-out"), {}, {}}));
  const std::vector<std::string> lines = lines_of(run("dot -Tplain network.dot"));
  const auto count = [&lines](const char* kind, const char* text) {
    return std::ranges::count_if(lines, [&](const std::string& line) {
      return line.starts_with(kind) && line.find(text) != std::string::npos;
    });
  };
  CHECK(count("node", "") == 3);
  CHECK(count("node", "9 sign") == 1);
  CHECK(count("edge", "") == 4);
  CHECK(count("edge layer1 layer1", "dashed") == 1);
}

}  // namespace
}  // namespace brood::test
