#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>

namespace brood::detail {

/// Builds an ONNX model, of operator set 13. A tensor goes by the name that its maker returns.
class OnnxGraph {
 public:
  using Tensor = std::string;

  /// Inputs and outputs have the shape [batch, width], and are floats unless `doubles`.
  Tensor input(const std::string& name, std::uint32_t width, bool doubles = false);
  void output(const std::string& name, std::uint32_t width, const Tensor& value);

  Tensor constant(std::span<const float> values, std::initializer_list<std::int64_t> shape);
  Tensor constant(float value) { return constant({&value, 1}, {}); }
  Tensor doubles(std::span<const double> values);

  Tensor apply(std::string_view operation, std::initializer_list<Tensor> operands);
  Tensor to_floats(const Tensor& values);
  /// Columns [first, end) of a matrix.
  Tensor columns(const Tensor& matrix, std::int64_t first, std::int64_t end);
  Tensor columns(const Tensor& matrix, std::span<const std::int64_t> places);
  /// Matrices side by side.
  Tensor join(std::span<const Tensor> matrices);

  /// Adds to the model's metadata.
  void note(std::string_view key, std::string_view text);

  /// The content of a .onnx file.
  [[nodiscard]] std::string bytes() const;

 private:
  Tensor fresh_name();
  Tensor initializer(std::int32_t type, std::initializer_list<std::int64_t> shape,
                     std::span<const std::byte> content);
  Tensor node(std::string_view operation, std::span<const Tensor> operands, Tensor result,
              const std::string& attribute = {});

  /// Encoded fields, which protocol buffers take in any order.
  std::string graph_;
  std::string notes_;
  int tensors_ = 0;
};

}  // namespace brood::detail
