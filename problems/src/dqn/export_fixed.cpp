// Values are 32-bit with 16 bits of fraction. Each layer's weights are 16-bit, with as much
// fraction as its largest leaves.
#include "export_fixed.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <brood/error.hpp>

#include "c_source.hpp"

namespace brood::detail {
namespace {

constexpr double kOne = 65'536;
constexpr double kMaxWeight = 32'767;

constexpr const char* kSaturate = R"(
static int32_t brood_saturate(int64_t x) {
  return x > INT32_MAX ? INT32_MAX : x < -INT32_MAX ? -INT32_MAX : (int32_t)x;
}
)";

constexpr const char* kAct = R"(
/* The action with the first of the largest Q-values. */
int brood_act(const int32_t inputs[BROOD_INPUTS]) {
  int32_t outputs[BROOD_OUTPUTS];
  int best = 0;
  brood_network(inputs, outputs);
  for (int j = 1; j < BROOD_OUTPUTS; ++j) {
    if (outputs[j] > outputs[best]) best = j;
  }
  return best;
}
)";

/// Straight lines between points 1/64 apart, up to 6.
std::string fixed_tanh_function() {
  constexpr std::size_t kPoints = 6 * 64 + 1;
  return c_table("\nstatic const int32_t", "tanh_points", kPoints,
                 [](std::size_t i) {
                   return std::lround(std::tanh(static_cast<double>(i) / 64) * kOne);
                 }) +
         R"(
static int32_t brood_tanh(int32_t x) {
  const int32_t size = x < 0 ? -x : x;
  const int32_t at = size / 1024;
  int32_t y = BROOD_ONE;
  if (at < 384) y = tanh_points[at] + (tanh_points[at + 1] - tanh_points[at]) * (size % 1024) / 1024;
  return x < 0 ? -y : y;
}
)";
}

struct FixedLayer {
  std::string tables;
  std::string code;
};

FixedLayer fixed_layer(const Network& model, const QShape& shape, int index) {
  const QShape::Layer& layer = shape.layers.at(index);
  const auto gene = [&model](std::size_t at) -> double {
    return std::bit_cast<float>(model.genome[at]);
  };
  const std::vector<double>& factors = model.signature.factors;
  std::vector<double> weights;
  double largest = 0;
  for (int neuron = 0; neuron < layer.outputs; ++neuron) {
    for (int input = 0; input < layer.inputs; ++input) {
      const double factor = index == 0 && !factors.empty() ? factors[input] : 1;
      weights.push_back(factor * gene(layer.weights_at + input * layer.outputs + neuron));
      largest = std::max(largest, std::abs(weights.back()));
    }
    require(std::max(largest, std::abs(gene(layer.thresholds_at + neuron))) <= kMaxWeight,
            "c-fixed takes weights of up to 32,767, and this network has a larger one");
  }
  double unit = 0x1p30;
  while (largest * unit > kMaxWeight) unit /= 2;

  const bool last = index + 1 == shape.count;
  const char* hidden =
      layer.activation == Activation::tanh ? "brood_tanh(value)" : "value > 0 ? value : 0";
  return {
      c_table("static const int16_t", fmt::format("weights{}", index), weights.size(),
              [&](std::size_t i) { return std::lround(weights[i] * unit); }) +
          c_table("static const int32_t", fmt::format("thresholds{}", index), layer.outputs,
                  [&](std::size_t i) { return std::lround(gene(layer.thresholds_at + i) * kOne); }),
      (last ? "" : fmt::format("  int32_t layer{}[{}];\n", index, layer.outputs)) +
          fmt::format("  for (int32_t j = 0; j < {1}; ++j) {{\n"
                      "    int64_t sum = 0;\n"
                      "    for (int32_t k = 0; k < {2}; ++k) sum += (int64_t)weights{0}[j * {2} + "
                      "k] * {3}[k];\n"
                      "    const int32_t value = brood_saturate(sum / {4} - thresholds{0}[j]);\n"
                      "    {5}[j] = {6};\n"
                      "  }}\n",
                      index, layer.outputs, layer.inputs,
                      index == 0 ? "inputs" : fmt::format("layer{}", index - 1), std::lround(unit),
                      last ? "outputs" : fmt::format("layer{}", index), last ? "value" : hidden)};
}

}  // namespace

std::string policy_as_fixed_c(const Network& model, const QShape& shape) {
  FixedLayer all;
  for (int i = 0; i < shape.count; ++i) {
    const FixedLayer layer = fixed_layer(model, shape, i);
    all.tables += layer.tables;
    all.code += layer.code;
  }
  return fmt::format(
      "/* A policy in fixed point, trained by Brood. An input or a Q-value x is x * BROOD_ONE. */\n"
      "#include <stdint.h>\n\n"
      "#define BROOD_INPUTS {}\n#define BROOD_OUTPUTS {}\n#define BROOD_ONE "
      "INT32_C(65536)\n\n{}{}{}\n"
      "void brood_network(const int32_t inputs[BROOD_INPUTS], int32_t outputs[BROOD_OUTPUTS]) "
      "{{\n{}}}\n{}",
      model.space.inputs(), model.space.outputs(), all.tables, kSaturate,
      all.code.find("brood_tanh") == std::string::npos ? "" : fixed_tanh_function(), all.code,
      kAct);
}

}  // namespace brood::detail
