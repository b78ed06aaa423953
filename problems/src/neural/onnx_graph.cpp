#include "onnx_graph.hpp"

#include <fmt/format.h>

#include <protozero/pbf_writer.hpp>

#include <brood/error.hpp>
#include <brood/version.hpp>

namespace brood::detail {
namespace {

using Message = protozero::pbf_writer;

// The numbers of the fields in onnx.proto.
// clang-format off
namespace model { enum : std::uint8_t { kIrVersion = 1, kProducer, kProducerVersion, kGraph = 7, kOperatorSet, kMetadata = 14 }; }
namespace operator_set { enum : std::uint8_t { kVersion = 2 }; }
namespace entry { enum : std::uint8_t { kKey = 1, kValue }; }
namespace graph { enum : std::uint8_t { kNode = 1, kName, kInitializer = 5, kInput = 11, kOutput }; }
namespace node { enum : std::uint8_t { kInput = 1, kOutput, kOperation = 4, kAttribute }; }
namespace attribute { enum : std::uint8_t { kName = 1, kWhole = 3, kType = 20 }; }
namespace tensor { enum : std::uint8_t { kDimension = 1, kType, kName = 8, kContent }; }
namespace value_info { enum : std::uint8_t { kName = 1, kType }; }
namespace type { enum : std::uint8_t { kTensor = 1 }; }
namespace tensor_type { enum : std::uint8_t { kElement = 1, kShape }; }
namespace shape { enum : std::uint8_t { kDimension = 1 }; }
namespace dimension { enum : std::uint8_t { kValue = 1, kName }; }
// clang-format on

constexpr std::int32_t kFloatTensor = 1;
constexpr std::int32_t kWholeTensor = 7;
constexpr std::int32_t kDoubleTensor = 11;
constexpr std::int32_t kWholeAttribute = 2;

std::string whole_attribute(const char* name, std::int64_t value) {
  std::string bytes;
  Message fields(bytes);
  fields.add_string(attribute::kName, name);
  fields.add_int64(attribute::kWhole, value);
  fields.add_int32(attribute::kType, kWholeAttribute);
  return bytes;
}

void describe(std::string& to, protozero::pbf_tag_type field, const std::string& name,
              std::uint32_t width, std::int32_t element = kFloatTensor) {
  Message parent(to);
  Message info(parent, field);
  info.add_string(value_info::kName, name);
  Message kind(info, value_info::kType);
  Message matrix(kind, type::kTensor);
  matrix.add_int32(tensor_type::kElement, element);
  Message dimensions(matrix, tensor_type::kShape);
  Message(dimensions, shape::kDimension).add_string(dimension::kName, "batch");
  Message(dimensions, shape::kDimension).add_int64(dimension::kValue, width);
}

}  // namespace

OnnxGraph::Tensor OnnxGraph::fresh_name() { return fmt::format("t{}", tensors_++); }

OnnxGraph::Tensor OnnxGraph::input(const std::string& name, std::uint32_t width, bool doubles) {
  describe(graph_, graph::kInput, name, width, doubles ? kDoubleTensor : kFloatTensor);
  return name;
}

void OnnxGraph::output(const std::string& name, std::uint32_t width, const Tensor& value) {
  describe(graph_, graph::kOutput, node("Identity", {&value, 1}, name), width);
}

OnnxGraph::Tensor OnnxGraph::initializer(std::int32_t type,
                                         std::initializer_list<std::int64_t> shape,
                                         std::span<const std::byte> content) {
  constexpr std::size_t kMaxBytes = 2'000'000'000;
  if (graph_.size() + content.size() > kMaxBytes) throw InputError("ONNX holds at most 2 GB");
  Tensor name = fresh_name();
  Message parent(graph_);
  Message fields(parent, graph::kInitializer);
  for (const std::int64_t length : shape) fields.add_int64(tensor::kDimension, length);
  fields.add_int32(tensor::kType, type);
  fields.add_string(tensor::kName, name);
  fields.add_bytes(tensor::kContent, reinterpret_cast<const char*>(content.data()), content.size());
  return name;
}

OnnxGraph::Tensor OnnxGraph::constant(std::span<const float> values,
                                      std::initializer_list<std::int64_t> shape) {
  return initializer(kFloatTensor, shape, std::as_bytes(values));
}

OnnxGraph::Tensor OnnxGraph::doubles(std::span<const double> values) {
  return initializer(kDoubleTensor, {std::ssize(values)}, std::as_bytes(values));
}

OnnxGraph::Tensor OnnxGraph::node(std::string_view operation, std::span<const Tensor> operands,
                                  Tensor result, const std::string& attribute) {
  Message parent(graph_);
  Message fields(parent, graph::kNode);
  for (const Tensor& operand : operands) fields.add_string(node::kInput, operand);
  fields.add_string(node::kOutput, result);
  fields.add_string(node::kOperation, operation.data(), operation.size());
  if (!attribute.empty()) fields.add_message(node::kAttribute, attribute);
  return result;
}

OnnxGraph::Tensor OnnxGraph::apply(std::string_view operation,
                                   std::initializer_list<Tensor> operands) {
  return node(operation, operands, fresh_name());
}

OnnxGraph::Tensor OnnxGraph::to_floats(const Tensor& values) {
  return node("Cast", {&values, 1}, fresh_name(), whole_attribute("to", kFloatTensor));
}

OnnxGraph::Tensor OnnxGraph::columns(const Tensor& matrix, std::int64_t first, std::int64_t end) {
  const auto whole = [this](std::int64_t value) {
    return initializer(kWholeTensor, {1}, std::as_bytes(std::span(&value, 1)));
  };
  return apply("Slice", {matrix, whole(first), whole(end), whole(1)});
}

OnnxGraph::Tensor OnnxGraph::columns(const Tensor& matrix, std::span<const std::int64_t> places) {
  const std::array operands{matrix,
                            initializer(kWholeTensor, {std::ssize(places)}, std::as_bytes(places))};
  return node("Gather", operands, fresh_name(), whole_attribute("axis", 1));
}

OnnxGraph::Tensor OnnxGraph::join(std::span<const Tensor> matrices) {
  return node("Concat", matrices, fresh_name(), whole_attribute("axis", 1));
}

void OnnxGraph::note(std::string_view key, std::string_view text) {
  Message parent(notes_);
  Message fields(parent, model::kMetadata);
  fields.add_string(entry::kKey, key.data(), key.size());
  fields.add_string(entry::kValue, text.data(), text.size());
}

std::string OnnxGraph::bytes() const {
  std::string named;
  Message(named).add_string(graph::kName, "network");
  std::string file;
  Message fields(file);
  fields.add_int64(model::kIrVersion, 7);
  fields.add_string(model::kProducer, "Brood");
  fields.add_string(model::kProducerVersion, std::string(kVersion));
  fields.add_message(model::kGraph, named + graph_);
  Message(fields, model::kOperatorSet).add_int64(operator_set::kVersion, 13);
  return file + notes_;
}

}  // namespace brood::detail
