// A network with all that it needs to stand alone, and the formats that it is written in.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <brood/detail/environment.hpp>
#include <brood/networks.hpp>

#include "tables/encoding.hpp"

namespace brood::detail {

/// How a network's inputs and outputs are scaled and named. Each list is empty or has an item for
/// each neuron.
struct Signature {
  /// An input x reaches the network as (x - offset) * factor.
  std::vector<double> offsets{};
  std::vector<double> factors{};
  /// Whether x is a double, as that arithmetic then is. Otherwise all three are floats.
  bool takes_doubles = false;
  ActionRule action{};
  std::vector<std::string> input_names{};
  std::vector<std::string> output_names{};
  /// What the outputs are multiplied by.
  float output_scale = 1;
  /// If it has columns, exports take their values, of which the inputs are the features.
  TableEncoding encoding{};

  /// Whether those differ.
  [[nodiscard]] bool encodes() const {
    return std::ranges::any_of(encoding.columns(), [](const InputColumn& column) {
      return column.kind != InputColumn::Kind::number || !std::isnan(column.fill);
    });
  }
};

struct Network {
  Networks space;
  std::vector<std::uint32_t> genome;
  Signature signature;

  /// Of an export's inputs.
  [[nodiscard]] std::vector<std::string> input_names() const {
    return signature.encodes() ? signature.encoding.column_names() : signature.input_names;
  }
  [[nodiscard]] std::uint32_t inputs() const {
    return signature.encodes() ? static_cast<std::uint32_t>(signature.encoding.columns().size())
                               : space.inputs();
  }
};

/// An export passes the previous step's values in one array of floats that starts as zeros, so a
/// sign stands there as 0 or 1.
struct StateLayout {
  explicit StateLayout(const Networks& space);

  /// Where each layer's values start, if a recurrent link reads them.
  std::vector<std::optional<std::uint32_t>> starts;
  std::uint32_t size = 0;
};

std::string network_as_c(const Network& model);
std::string network_as_onnx(const Network& model);
std::string network_as_dot(const Network& model);

}  // namespace brood::detail
