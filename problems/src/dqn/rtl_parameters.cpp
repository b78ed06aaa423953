#include "rtl_parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include <brood/error.hpp>

namespace brood::detail {

void RtlParameters::save(Archive& archive) const {
  const std::array numbers{value.integer,   value.fraction, weight.integer,
                           weight.fraction, batch,          static_cast<int>(capacity)};
  archive.put("fixed.parameters", std::span<const int>(numbers));
}

std::optional<RtlParameters> RtlParameters::load(const Archive& champion) {
  if (!champion.has("fixed.parameters")) return std::nullopt;
  const std::span<const int> numbers = champion.array<int>("fixed.parameters");
  require(numbers.size() == 6 &&
              std::ranges::all_of(numbers, [](int n) { return n > 0 && n <= 1 << 24; }),
          "the champion's fixed-point formats are damaged");
  return RtlParameters{{numbers[0], numbers[1]},
                       {numbers[2], numbers[3]},
                       numbers[4],
                       static_cast<std::uint32_t>(numbers[5])};
}

std::string RtlParameters::file_for(const QShape& shape) const {
  constexpr int kMaxInputs = 1024;
  constexpr int kMaxActions = 4095;
  constexpr unsigned kMaxLanes = 16;
  const int inputs = shape.layers[0].inputs;
  const int actions = shape.layers.at(shape.count - 1).outputs;
  require(inputs <= kMaxInputs && actions <= kMaxActions,
          "the hardware's register map has room for 1,024 inputs and 4,095 actions");
  unsigned hidden = 1;
  for (const QShape::Layer& layer : std::span(shape.layers).first(shape.count - 1))
    hidden = std::max<unsigned>(hidden, layer.outputs);
  // A memory needs an address bit.
  const std::int64_t steps = std::max(capacity, 2U);

  std::string text = "// The parameters of Brood's DQN trainer. docs/hardware.md explains them.\n";
  for (const auto& [name, number] : std::initializer_list<std::pair<const char*, std::int64_t>>{
           {"Lanes", std::clamp(std::bit_ceil(hidden), 2U, kMaxLanes)},
           {"Inputs", inputs},
           {"Hidden", hidden},
           {"Layers", shape.count - 1},
           {"Actions", actions},
           {"Batch", batch},
           {"ReplaySteps", steps},
           {"ReplayValues", steps * inputs},
           {"ValueBits", value.bits()},
           {"ValueFraction", value.fraction},
           {"WeightBits", weight.bits()},
           {"WeightFraction", weight.fraction}})
    text += fmt::format("localparam int {} = {};\n", name, number);
  return text + "localparam bit Tunable = 0;\n";
}

}  // namespace brood::detail
