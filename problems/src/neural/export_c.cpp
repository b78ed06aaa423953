// A network as C99 that includes nothing. It adds in the evaluator's order, so without fused
// multiply-adds it gives the same bits.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <brood/detail/neurons.hpp>

#include "c_source.hpp"
#include "escape.hpp"
#include "network.hpp"
#include "tables/encoding_code.hpp"

namespace brood::detail {
namespace {

std::string reals(std::string_view name, std::span<const double> values, bool doubles) {
  if (values.empty()) return {};
  return c_table(doubles ? "static const double" : "static const float", name, values.size(),
                 [&](std::size_t i) {
                   return doubles ? fmt::format("{:#}", values[i])
                                  : c_float(static_cast<float>(values[i]));
                 });
}

std::string texts(std::string_view name, std::span<const std::string> values) {
  if (values.empty()) return {};
  return c_table("const char *const", name, values.size(),
                 [values](std::size_t i) { return c_string(values[i]); });
}

/// Neuron after neuron, with bits eight to a byte.
std::string weight_table(const std::string& name, const WeightMatrix& matrix,
                         std::span<const std::uint32_t> genome) {
  const std::size_t count = std::size_t{matrix.inputs} * matrix.neurons;
  const auto weight = [&](std::size_t i) {
    return matrix.get(genome, static_cast<std::uint32_t>(i % matrix.inputs),
                      static_cast<std::uint32_t>(i / matrix.inputs));
  };
  if (matrix.weights == Weights::real) {
    return c_table("static const float", name, count,
                   [&](std::size_t i) { return c_float(weight(i)); });
  }
  if (matrix.weights == Weights::byte) {
    return c_table("static const signed char", name, count, [&](std::size_t i) {
      return static_cast<int>(weight(i) / WeightMatrix::kByteUnit);
    });
  }
  return c_table("static const unsigned char", name, ceil_div<std::size_t>(count, 8),
                 [&](std::size_t byte) {
                   unsigned bits = 0;
                   for (std::size_t i = byte * 8; i < std::min(count, byte * 8 + 8); ++i) {
                     bits |= (weight(i) > 0 ? 1U : 0U) << i % 8;
                   }
                   return bits;
                 });
}

std::string tanh_function() {
  using F = TanhFit;
  return fmt::format(
      "static float brood_tanh(float x) {{\n"
      "  const float u = x * x;\n"
      "  const float p = 1.0f + u * ({} + u * ({} + u * ({} + u * {})));\n"
      "  const float q = 1.0f + u * ({} + u * ({} + u * ({} + u * {})));\n"
      "  if (u > {}) return x > 0 ? 1.0f : -1.0f;\n"
      "  return x * p / q;\n"
      "}}\n\n",
      c_float(F::kP0), c_float(F::kP1), c_float(F::kP2), c_float(F::kP3), c_float(F::kQ0),
      c_float(F::kQ1), c_float(F::kQ2), c_float(F::kQ3), c_float(F::kFlat));
}

/// Of the variable `sum`.
const char* activated(Activation activation) {
  constexpr std::array kExpressions{"sum",
                                    "sum > 0 ? 1.0f : 0.0f",
                                    "sum > 0 ? 1.0f : -1.0f",
                                    "brood_tanh(sum * 0.5f) * 0.5f + 0.5f",
                                    "brood_tanh(sum * 0.5f)",
                                    "brood_tanh(sum)",
                                    "sum > 0 ? sum : 0.0f"};
  return kExpressions.at(static_cast<std::size_t>(activation));
}

std::string loop(std::uint32_t count, const std::string& body) {
  return fmt::format("  for (long j = 0; j < {}; ++j) {{\n{}  }}\n", count, body);
}

class CWriter {
 public:
  explicit CWriter(const Network& model)
      : space_(&model.space), model_(&model), state_(model.space) {}

  [[nodiscard]] std::string text() const {
    const std::string code = function();
    return heading() + tables() + "\n" + c_value_functions(model_->signature.encoding) +
           (code.find("brood_tanh") == std::string::npos ? "" : tanh_function()) + code +
           "\n/* The first of the largest outputs. */\n"
           "int brood_choose(const float *outputs) {\n"
           "  int best = 0;\n"
           "  for (int j = 1; j < BROOD_OUTPUTS; ++j) {\n"
           "    if (outputs[j] > outputs[best]) best = j;\n"
           "  }\n"
           "  return best;\n"
           "}\n";
  }

 private:
  [[nodiscard]] std::string heading() const {
    return fmt::format(
        "/* A neural network, evolved by Brood. */\n"
        "#define BROOD_INPUTS {}\n#define BROOD_OUTPUTS {}\n{}\n",
        model_->inputs(), space_->outputs(),
        state_.size == 0 ? "" : fmt::format("#define BROOD_STATE {}\n", state_.size));
  }

  [[nodiscard]] std::string tables() const {
    const Signature& around = model_->signature;
    std::string text = texts("brood_input_names", model_->input_names()) +
                       texts("brood_output_names", around.output_names) +
                       reals("offsets", around.offsets, around.takes_doubles) +
                       reals("factors", around.factors, around.takes_doubles) +
                       reals("reaches", around.action.reaches, false) +
                       reals("centres", around.action.centres, false);
    for (std::uint32_t i = 0; i < space_->link_count; ++i) {
      text += weight_table(fmt::format("weights{}", i), space_->links()[i].matrix, model_->genome);
    }
    for (std::uint32_t i = 1; i < space_->layer_count; ++i) {
      text += weight_table(fmt::format("thresholds{}", i), space_->layers()[i].thresholds,
                           model_->genome);
    }
    return text;
  }

  [[nodiscard]] std::string function() const {
    std::string text;
    if (state_.size > 0)
      text = "/* `state` has BROOD_STATE floats, which are 0 when a sequence starts. */\n";
    // The version for doubles has another name, since C would silently let a caller pass floats.
    text += model_->signature.takes_doubles
                ? "/* Floats cannot hold these inputs. */\nvoid brood_network_double(const double"
                : "void brood_network(const float";
    text +=
        fmt::format(" *inputs, float *outputs{}) {{\n", state_.size > 0 ? ", float *state" : "");
    if (model_->signature.encodes()) text += features();
    for (std::uint32_t i = 0; i < space_->layer_count; ++i) text += layer(i);
    for (std::uint32_t i = 0; i < space_->layer_count; ++i) {
      const auto start = state_.starts[i];
      if (!start) continue;
      text += loop(space_->layers()[i].width, fmt::format("    state[{} + j] = layer{}[j]{};\n",
                                                          *start, i, is_sign(i) ? " > 0" : ""));
    }
    const auto limit = model_->signature.action.limit;
    std::string result =
        limit
            ? fmt::format("(value > -1 ? (value < 1 ? value : 1.0f) : -1.0f) * {}", c_float(*limit))
            : "value";
    if (!model_->signature.action.reaches.empty()) result += " * reaches[j] + centres[j]";
    if (const float scale = model_->signature.output_scale; scale != 1)
      result += " * " + c_float(scale);
    return text +
           loop(space_->outputs(),
                fmt::format("    const float value = layer{}[j];\n    outputs[j] = {};\n",
                            space_->output_layer, result)) +
           "}\n";
  }

  [[nodiscard]] std::string features() const {
    const Signature& around = model_->signature;
    std::string text = fmt::format("  const {} features[{}] = {{ /* A gap is NaN. */\n",
                                   around.takes_doubles ? "double" : "float", space_->inputs());
    for (std::uint32_t k = 0; k < space_->inputs(); ++k)
      text +=
          fmt::format("    {},\n", c_feature(around.encoding, k, "inputs", around.takes_doubles));
    return text + "  };\n";
  }

  [[nodiscard]] std::string layer(std::uint32_t index) const {
    const Signature& around = model_->signature;
    std::string body;
    if (index == 0) {
      std::string input = around.encodes() ? "features[j]" : "inputs[j]";
      if (!around.offsets.empty()) input = "(" + input + " - offsets[j])";
      if (!around.factors.empty()) input += " * factors[j]";
      if (around.takes_doubles) input = "(float)(" + input + ")";
      body = fmt::format("    const float sum = {};\n", input);
    } else {
      body = "    float sum = 0, dot;\n";
      for (std::uint32_t i = 0; i < space_->link_count; ++i) {
        if (space_->links()[i].to == index) body += link(i);
      }
      body += fmt::format("    sum -= thresholds{}[j];\n", index);
    }
    const Networks::Layer& shape = space_->layers()[index];
    body += fmt::format("    layer{}[j] = {};\n", index, activated(shape.activation));
    return fmt::format("  float layer{}[{}];\n", index, shape.width) + loop(shape.width, body);
  }

  [[nodiscard]] std::string link(std::uint32_t index) const {
    const Networks::Link& shape = space_->links()[index];
    const Weights type = shape.matrix.weights;
    std::string weight = fmt::format("weights{}[at]", index);
    if (shape.matrix.bits() == 1) {
      weight = fmt::format("(weights{}[at / 8] >> at % 8 & 1 ? 1.0f : {})", index,
                           type == Weights::sign ? "-1.0f" : "0.0f");
    }
    std::string value = fmt::format("layer{}[k]", shape.from);
    if (shape.recurrent) {
      value = fmt::format("state[{} + k]", state_.starts[shape.from].value_or(0));
      if (is_sign(shape.from)) value = fmt::format("(2 * {} - 1)", value);
    }
    return fmt::format(
        "    dot = 0;\n"
        "    for (long k = 0, at = j * {0}; k < {0}; ++k, ++at) dot += {1} * {2};\n"
        "    sum += dot{3};\n",
        shape.matrix.inputs, weight, value,
        type == Weights::byte ? " * " + c_float(WeightMatrix::kByteUnit) : "");
  }

  [[nodiscard]] bool is_sign(std::uint32_t layer) const {
    return space_->layers()[layer].activation == Activation::sign;
  }

  const Networks* space_;
  const Network* model_;
  StateLayout state_;
};

}  // namespace

std::string network_as_c(const Network& model) { return CWriter(model).text(); }

}  // namespace brood::detail
