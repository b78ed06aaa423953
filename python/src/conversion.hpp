// Kernels that bring other libraries' arrays into the forms that Brood reads.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <brood/buffer.hpp>
#include <brood/networks.hpp>

namespace brood::python {

enum class Number : std::uint8_t { i8, i16, i32, i64, u8, u16, u32, u64, f16, bf16, f32, f64 };

/// A view of a matrix of any kind of number.
struct Strided {
  const std::byte* data = nullptr;
  Number number = Number::f64;
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// In bytes, from one row and from one column to the next.
  std::array<std::int64_t, 2> strides{};
};

/// Row after row. Both are in the memory of the `context`'s device, or with none in the host's.
template <class T>
void convert(Context* context, const Strided& from, std::span<T> to);

/// Each link's matrix and each layer's thresholds, as a genome orders them.
std::vector<WeightMatrix> matrices_of(const Networks& space);
/// Makes genomes of rows that have a float for each weight of those matrices.
void pack(Context& context, const Networks& space, Rows<const float> weights,
          Rows<std::uint32_t> genomes);

}  // namespace brood::python
