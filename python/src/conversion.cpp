#include "conversion.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <brood/launch.hpp>

namespace brood::python {
namespace kernels {

/// An array need not be aligned.
template <class T>
BROOD_HD T load(const std::byte* place) {
  T value;
  std::memcpy(&value, place, sizeof value);
  return value;
}

BROOD_HD inline float widen_half(std::uint32_t half) {
  const std::uint32_t magnitude = (half & 0x7FFFU) << 13U;
  // The product moves the exponent's bias, and makes subnormal halves normal.
  const float value = (half & 0x7C00U) == 0x7C00U ? detail::bit_cast<float>(magnitude | 0x7F800000U)
                                                  : detail::bit_cast<float>(magnitude) * 0x1p112F;
  return (half & 0x8000U) != 0 ? -value : value;
}

BROOD_HD inline double read(Number number, const std::byte* place) {
  switch (number) {
    case Number::i8:
      return load<std::int8_t>(place);
    case Number::i16:
      return load<std::int16_t>(place);
    case Number::i32:
      return load<std::int32_t>(place);
    case Number::i64:
      return static_cast<double>(load<std::int64_t>(place));
    case Number::u8:
      return load<std::uint8_t>(place);
    case Number::u16:
      return load<std::uint16_t>(place);
    case Number::u32:
      return load<std::uint32_t>(place);
    case Number::u64:
      return static_cast<double>(load<std::uint64_t>(place));
    case Number::f16:
      return widen_half(load<std::uint16_t>(place));
    case Number::bf16:
      return detail::bit_cast<float>(std::uint32_t{load<std::uint16_t>(place)} << 16U);
    case Number::f32:
      return load<float>(place);
    case Number::f64:
      break;
  }
  return load<double>(place);
}

template <class T>
struct Convert {
  Strided from;
  T* to;

  BROOD_HD void operator()(std::size_t i) const {
    const auto row = static_cast<std::int64_t>(i / from.columns);
    const auto column = static_cast<std::int64_t>(i % from.columns);
    to[i] = static_cast<T>(
        read(from.number, from.data + row * from.strides[0] + column * from.strides[1]));
  }
};

/// For each neuron of each network, since no two neurons share a word.
struct Pack {
  WeightMatrix matrix;
  std::size_t first;
  Rows<const float> weights;
  Rows<std::uint32_t> genomes;

  BROOD_HD void operator()(std::size_t i) const {
    const std::size_t network = i / matrix.neurons;
    const auto neuron = static_cast<std::uint32_t>(i % matrix.neurons);
    for (std::uint32_t input = 0; input < matrix.inputs; ++input) {
      matrix.set(genomes[network], input, neuron,
                 weights[network][first + std::size_t{input} * matrix.neurons + neuron]);
    }
  }
};

}  // namespace kernels

template <class T>
void convert(Context* context, const Strided& from, std::span<T> to) {
  const kernels::Convert<T> body{from, to.data()};
  if (context != nullptr && context->on_gpu()) return for_each(*context, to.size(), body);
  for (std::size_t i = 0; i < to.size(); ++i) body(i);
}
template void convert(Context*, const Strided&, std::span<float>);
template void convert(Context*, const Strided&, std::span<double>);

std::vector<WeightMatrix> matrices_of(const Networks& space) {
  std::vector<WeightMatrix> matrices;
  for (const Networks::Link& link : space.links()) matrices.push_back(link.matrix);
  for (const Networks::Layer& layer : space.layers().subspan(1))
    matrices.push_back(layer.thresholds);
  std::ranges::sort(matrices, {}, &WeightMatrix::start);
  return matrices;
}

void pack(Context& context, const Networks& space, Rows<const float> weights,
          Rows<std::uint32_t> genomes) {
  std::size_t first = 0;
  for (const WeightMatrix& matrix : matrices_of(space)) {
    for_each(context, weights.count * matrix.neurons,
             kernels::Pack{matrix, first, weights, genomes});
    first += std::size_t{matrix.inputs} * matrix.neurons;
  }
}

}  // namespace brood::python
