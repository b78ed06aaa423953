// Arrays that come from Python and go to it, through DLPack.
#pragma once

#include <nanobind/ndarray.h>

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "conversion.hpp"
#include "host.hpp"

namespace brood::python {

/// With any kind of number, any strides, and on any device.
using AnyArray = nb::ndarray<nb::ro>;
using Shape = std::vector<std::size_t>;

/// Throws InputError unless it has real numbers in at most two dimensions.
Strided strided(const AnyArray& array);
bool on_gpu(const AnyArray& array);

/// Throws InputError for an array on a GPU.
template <class T>
std::vector<T> host_values(const AnyArray& array) {
  detail::require(!on_gpu(array), "this array must be in host memory, not a GPU's");
  std::vector<T> values(array.size());
  convert<T>(nullptr, strided(array), values);
  return values;
}

/// Gives arrays' values as T, row after row, in the memory of a context's device. It copies only
/// those that are not so already.
template <class T>
class Staging {
 public:
  explicit Staging(Context& context) : context_(&context) {}

  /// Valid as long as the array, and until the next call.
  std::span<const T> of(const AnyArray& array);

 private:
  Context* context_;
  Buffer<T> buffer_;
};

/// An array in a GPU's memory, which it keeps allocated.
struct DeviceArray {
  /// First, so that the memory is released before its context.
  HostPointer host;
  std::shared_ptr<const void> memory;
  void* data;
  Shape shape;
  nb::dlpack::dtype type;
};

template <class T>
nb::object to_numpy(std::vector<T> values, const Shape& shape) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned,
                          [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); });
  return nb::ndarray<nb::numpy, T>(owned->data(), shape.size(), shape.data(), owner).cast();
}

/// A result that has been waited for: a DeviceArray if it is `in_place`, or else a NumPy array.
template <class T>
nb::object to_python(const HostPointer& host, Buffer<T> buffer, Shape shape, bool in_place) {
  if (!in_place) return to_numpy(host->work([&] { return buffer.download(); }), shape);
  const auto memory = std::make_shared<Buffer<T>>(std::move(buffer));
  return nb::cast(
      DeviceArray{host, memory, memory->span().data(), std::move(shape), nb::dtype<T>()});
}

}  // namespace brood::python
