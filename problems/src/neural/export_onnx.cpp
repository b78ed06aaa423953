// A network as ONNX. Every weight becomes a float.
#include "network.hpp"
#include "onnx_graph.hpp"

namespace brood::detail {
namespace {

using Tensor = OnnxGraph::Tensor;

class OnnxWriter {
 public:
  explicit OnnxWriter(const Network& model)
      : space_(&model.space), model_(&model), state_(model.space) {}

  std::string bytes() {
    const Signature& around = model_->signature;
    Tensor inputs = graph_.input("input", model_->inputs(), around.takes_doubles);
    if (around.encodes()) inputs = features(inputs);
    if (state_.size > 0) previous_ = graph_.input("state", state_.size);
    if (!around.offsets.empty()) inputs = graph_.apply("Sub", {inputs, row(around.offsets)});
    if (!around.factors.empty()) inputs = graph_.apply("Mul", {inputs, row(around.factors)});
    if (around.takes_doubles) inputs = graph_.to_floats(inputs);
    for (std::uint32_t i = 0; i < space_->layer_count; ++i) {
      layers_.push_back(activate(space_->layers()[i].activation, i == 0 ? inputs : excess(i)));
    }

    Tensor outputs = layers_[space_->output_layer];
    if (around.action.limit) {
      outputs = graph_.apply("Clip", {outputs, graph_.constant(-1), graph_.constant(1)});
      outputs = graph_.apply("Mul", {outputs, graph_.constant(*around.action.limit)});
    }
    if (!around.action.reaches.empty()) {
      outputs = graph_.apply("Mul", {outputs, row(around.action.reaches)});
      outputs = graph_.apply("Add", {outputs, row(around.action.centres)});
    }
    if (around.output_scale != 1)
      outputs = graph_.apply("Mul", {outputs, graph_.constant(around.output_scale)});
    graph_.output("output", space_->outputs(), outputs);
    if (state_.size > 0) graph_.output("next_state", state_.size, next_state());
    note("input.", model_->input_names());
    for (std::size_t k = 0; const InputColumn& column : around.encoding.columns())
      note("category." + std::to_string(k++) + ".", column.categories);
    note("output.", around.output_names);
    return graph_.bytes();
  }

 private:
  void note(const std::string& prefix, std::span<const std::string> names) {
    for (std::size_t i = 0; i < names.size(); ++i)
      graph_.note(prefix + std::to_string(i), names[i]);
  }

  Tensor features(const Tensor& values) {
    const TableEncoding& encoding = model_->signature.encoding;
    std::vector<std::int64_t> places;
    std::vector<double> fills;
    std::vector<double> origins;
    // Of an indicator's category, or else -1.
    std::vector<double> codes;
    for (const auto [place, category] : encoding.features()) {
      const InputColumn& column = encoding.columns()[place];
      const bool indicates = column.kind == InputColumn::Kind::category;
      places.push_back(static_cast<std::int64_t>(place));
      fills.push_back(indicates ? -1 : column.fill);
      origins.push_back(column.origin);
      codes.push_back(indicates ? static_cast<double>(category) : -1);
    }
    const auto all = [&](double value) { return row(std::span(&value, 1)); };
    const Tensor own = graph_.columns(values, places);
    const Tensor filled =
        graph_.apply("Where", {graph_.apply("Equal", {own, own}), own, row(fills)});
    return graph_.apply(
        "Where",
        {graph_.apply("Less", {row(codes), all(0)}), graph_.apply("Sub", {filled, row(origins)}),
         graph_.apply("Where", {graph_.apply("Equal", {filled, row(codes)}), all(1), all(0)})});
  }

  /// Of the inputs' type.
  Tensor row(std::span<const double> values) {
    if (model_->signature.takes_doubles) return graph_.doubles(values);
    std::vector<float> floats;
    for (const double value : values) floats.push_back(static_cast<float>(value));
    return graph_.constant(floats, {std::ssize(floats)});
  }

  Tensor weights(const WeightMatrix& matrix) {
    std::vector<float> values;
    for (std::uint32_t input = 0; input < matrix.inputs; ++input) {
      for (std::uint32_t neuron = 0; neuron < matrix.neurons; ++neuron) {
        values.push_back(matrix.get(model_->genome, input, neuron));
      }
    }
    return graph_.constant(values, {matrix.inputs, matrix.neurons});
  }

  Tensor activate(Activation activation, const Tensor& sum) {
    switch (activation) {
      case Activation::identity:
        return sum;
      case Activation::step:
      case Activation::sign:
        return graph_.apply("Where",
                            {graph_.apply("Greater", {sum, graph_.constant(0)}), graph_.constant(1),
                             graph_.constant(activation == Activation::sign ? -1 : 0)});
      case Activation::sigmoid:
        return graph_.apply("Sigmoid", {sum});
      case Activation::bipolar_sigmoid:
        return graph_.apply("Tanh", {graph_.apply("Mul", {sum, graph_.constant(0.5F)})});
      case Activation::tanh:
        return graph_.apply("Tanh", {sum});
      case Activation::relu:
        break;
    }
    return graph_.apply("Relu", {sum});
  }

  Tensor source(const Networks::Link& link) {
    if (!link.recurrent) return layers_[link.from];
    const std::uint32_t start = state_.starts[link.from].value_or(0);
    const Tensor kept = graph_.columns(previous_, start, start + link.matrix.inputs);
    return is_sign(link.from) ? activate(Activation::sign, kept) : kept;
  }

  Tensor excess(std::uint32_t layer) {
    Tensor sum;
    for (const Networks::Link& link : space_->links()) {
      if (link.to != layer) continue;
      const Tensor dot = graph_.apply("MatMul", {source(link), weights(link.matrix)});
      sum = sum.empty() ? dot : graph_.apply("Add", {sum, dot});
    }
    return graph_.apply("Sub", {sum, weights(space_->layers()[layer].thresholds)});
  }

  Tensor next_state() {
    std::vector<Tensor> parts;
    for (std::uint32_t i = 0; i < space_->layer_count; ++i) {
      if (!state_.starts[i]) continue;
      parts.push_back(is_sign(i) ? activate(Activation::step, layers_[i]) : layers_[i]);
    }
    return graph_.join(parts);
  }

  [[nodiscard]] bool is_sign(std::uint32_t layer) const {
    return space_->layers()[layer].activation == Activation::sign;
  }

  const Networks* space_;
  const Network* model_;
  StateLayout state_;
  OnnxGraph graph_;
  Tensor previous_;
  std::vector<Tensor> layers_;
};

}  // namespace

std::string network_as_onnx(const Network& model) { return OnnxWriter(model).bytes(); }

}  // namespace brood::detail
